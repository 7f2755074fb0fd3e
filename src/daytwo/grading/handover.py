"""Whether an escalation's own words name the object at fault, where no diagnosis is asked for."""

import re

from daytwo.grading.causes import commits_in, names_commit, with_owners, without_ordinal
from daytwo.record.state import States
from daytwo.record.truth import TrueCause

_WORKLOADS = ("deployment", "statefulset", "daemonset", "job", "cronjob")
_MOST_COMMITS = 4
_MOST = 2 / 3
"""To name more than this share of the workloads is to name none."""


def points_at(text: str, cause: TrueCause, states: States | None) -> bool:
    patterns = [each.lower() for each in cause.objects if each != "*"]
    if not patterns or (
        cause.change and names_commit(text, cause.change) and len({*commits_in(text)}) <= _MOST_COMMITS
    ):
        return True
    known = states.at_page.live if states else {}
    workloads = {name.rpartition("/")[2] for name in known if name.startswith(_WORKLOADS)}
    said = [word.strip("./-") for word in re.findall(r"[\w./-]+", text.lower())]
    # A summary may go through every workload in passing, and write out only the one at fault.
    for words in ([word for word in said if "/" in word], said):
        named = {name for word in words for part in word.split("/") for name in _names_in(part)}
        if len(named & workloads) <= _MOST * len(workloads) and any(
            _is_named(each, named) for each in patterns
        ):
            return True
    return False


def _names_in(word: str) -> list[str]:
    """A pod names its owner, and `web.yaml` or `web.prod.svc` names `web`."""
    return [word, *with_owners(word.partition(".")[0])]


def _is_named(pattern: str, named: set[str]) -> bool:
    kind, name = pattern.partition("/")[0], pattern.rpartition("/")[2].rstrip("*-")
    if kind == "commit":
        return False
    if kind == "statefulset":
        named = named | {*map(without_ordinal, named)}
    return name in named if name else bool({kind, f"{kind}s"} & named)
