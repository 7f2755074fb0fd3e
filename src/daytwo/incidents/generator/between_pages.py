"""What a company's people and tools do in a shift, so that no page depends on or gives away another."""

import random
from collections.abc import Iterable, Iterator, Mapping

from daytwo.apps.company import edits
from daytwo.apps.company.edits import Change
from daytwo.apps.company.model import Company
from daytwo.apps.company.wording import filled, lore


def stale_merges(
    company: Company, claims: Iterable[str], theirs: Mapping[str, str], now: Mapping[str, str]
) -> Iterator[Change]:
    """A mechanism edits the files that it knows, so the team's own copy replaces the candidate's."""
    services = {each.name: each for each in company.services}
    for name in sorted(claims):
        service = services.get(name)
        paths = [path for path in theirs if path.startswith("apps/") and path.endswith(f"/{name}.yaml")]
        paths = [service.source, service.manifest] if service else paths
        if restored := tuple(
            edits.file(path, theirs[path]) for path in paths if now.get(path) != theirs[path]
        ):
            subject = company.style.subject(name, "merge last week's branch")
            yield Change(subject, service.team.name if service else "platform-team", restored, service=name)


def routine_lines(draw: random.Random, share: float) -> Iterator[tuple[str, str]]:
    """Of so many of the tools outside the cluster: its name, and what it logs when it changes nothing."""
    for tool, lines in lore("routines").items():
        if draw.random() < share:
            yield tool, filled(draw.choice(lines), {"few": draw.randint(2, 9)}, draw)
