"""The kinds of harmless commit, which lore/chores.yaml lists, and the edits that each makes."""

import functools
import random
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from daytwo.apps.company import edits
from daytwo.apps.company.edits import Edit
from daytwo.apps.company.habits import Habits
from daytwo.apps.company.model import Service
from daytwo.apps.company.repository import flags_file
from daytwo.apps.company.wording import filled, fits, lore

_NEW_FLAG = """\
        "{}": {{
          "state": "ENABLED",
          "variants": {{"off": false, "on": true}},
          "defaultVariant": "off"
        }},
"""


@dataclass(frozen=True, eq=False)
class Chore:
    """One entry of lore/chores.yaml, which explains the fields."""

    id: str
    say: list[str]
    why: list[str]
    needs: str = ""
    where: Literal["anywhere", "unclaimed", "clear"] = "unclaimed"
    upstream: str = ""
    group: str = ""
    after: str = ""
    guilt: int = 0
    values: list[object] = field(default_factory=lambda: [""])
    settings: dict[str, str] = field(default_factory=dict)
    append: str = ""
    code: dict[str, str] = field(default_factory=dict)
    manifest: dict[str, str] = field(default_factory=dict)
    flags: dict[str, str] = field(default_factory=dict)
    new_flag: str = ""
    runbook: str = ""
    readme: str = ""

    @property
    def is_prose(self) -> bool:
        return bool(self.runbook or self.readme)

    @property
    def is_flag(self) -> bool:
        return bool(self.flags or self.new_flag)


@functools.cache
def every() -> list[Chore]:
    return [Chore(name, **entry) for name, entry in lore("chores").items()]


def _is_clear_below(service: Service, claimed: Collection[str]) -> bool:
    return service.name not in claimed and all(_is_clear_below(each, claimed) for each in service.calls)


def _upstreams(chore: Chore, service: Service, claimed: Collection[str]) -> list[Service]:
    return [
        each for each in service.upstreams if fits(chore.upstream, each) and _is_clear_below(each, claimed)
    ]


def is_harmless(chore: Chore, service: Service, claimed: Collection[str]) -> bool:
    """Whether it fits the service, and stays out of the way of whatever breaks the claimed ones."""
    if not fits(chore.needs, service) or (chore.upstream and not _upstreams(chore, service, claimed)):
        return False
    if chore.where == "clear":
        return _is_clear_below(service, claimed) and not any(each.name in claimed for each in service.callers)
    return chore.where == "anywhere" or service.name not in claimed


def facts_for(
    chore: Chore, service: Service, habits: Habits, claimed: Collection[str], draw: random.Random
) -> dict[str, object]:
    known: dict[str, object] = {**habits.facts(service), "value": draw.choice(chore.values)}
    if chore.upstream:
        upstream, step = draw.choice(_upstreams(chore, service, claimed)), draw.choice((50, 100))
        known |= {
            "upstream": upstream.name,
            "timeout_setting": upstream.timeout_setting,
            "timeout_ms": upstream.timeout_ms,
            "longer_ms": upstream.timeout_ms + step,
            "shorter_ms": upstream.timeout_ms - step,
        }
    return known


def edits_of(
    chore: Chore, service: Service, habits: Habits, known: Mapping[str, object], draw: random.Random
) -> Iterator[Edit]:
    def fill(text: str) -> str:
        return filled(text, known, draw)

    for name, value in chore.settings.items():
        yield edits.setting(service, fill(name), fill(value))
    for path, replacements in ((service.source, chore.code), (service.manifest, chore.manifest)):
        for old, new in replacements.items():
            yield edits.text(path, re.compile(fill(old)), fill(new))
    for name, variant in chore.flags.items():
        yield edits.flag(habits.company, fill(name), fill(variant))
    if chore.new_flag:
        opening = '      "flags": {\n'
        yield edits.text(
            flags_file(habits.company), opening, opening + _NEW_FLAG.format(fill(chore.new_flag))
        )
    if chore.append:
        yield edits.appended(service.source, f"\n\n{fill(chore.append)}")
    if chore.is_prose:
        path = habits.runbook(service) if chore.runbook else f"{service.folder}/README.md"
        yield edits.appended(path, f"\n{habits.spoken(fill(chore.runbook or chore.readme))}\n")
