"""The everyday commits of a company. They change what runs, and hurt nobody."""

import random
import re
from collections.abc import Callable, Collection, Iterator

from daytwo.apps.company import edits
from daytwo.apps.company.edits import Change, Edit
from daytwo.apps.company.model import Company, Service

WEEKS = 6
Chore = Callable[[Service, random.Random], tuple[str, Edit] | None]


def _more_cpu(service: Service, draw: random.Random) -> tuple[str, Edit]:
    asked = draw.choice((50, 75, 125, 150))
    return f"request {asked}m of CPU", edits.manifest(service, re.compile(r"cpu: \d+m"), f"cpu: {asked}m")


def _pool(service: Service, draw: random.Random) -> tuple[str, Edit] | None:
    size = draw.choice((2, 3, 5, 6))
    resized = edits.setting(service, f"{service.style.database}_POOL_SIZE", size)
    return (f"set the pool to {size} connections", resized) if service.table else None


def _version_route(service: Service, draw: random.Random) -> tuple[str, Edit] | None:
    route = f'\n\n@app.get("/about")\ndef about():\n    return {{"owner": "{service.team.name}"}}\n'
    added = edits.appended(service.source, route)
    return ("add a route for the service directory", added) if service.serves_http else None


CHORES: tuple[Chore, ...] = (_more_cpu, _pool, _version_route)


def changes(company: Company, draw: random.Random) -> Iterator[Change]:
    """Each chore comes at most once for a service."""
    pairs = [(service, chore) for service in company.services for chore in CHORES]
    for service, chore in draw.sample(pairs, len(pairs)):
        if made := chore(service, draw):
            yield Change(
                company.style.subject(service.name, made[0]),
                service.team.name,
                made[1:],
                service=service.name,
            )


def round_about(
    company: Company,
    draw: random.Random,
    planted: list[Change],
    claimed: Collection[str],
    count: int,
    today: int,
) -> tuple[list[Change], Iterator[Change]]:
    """A history of `count` commits, `today` of them from the last hours, with the planted ones in it.

    Also the commits that may come with the onset, which touch nothing that is claimed. A service with a
    planted commit gets none after it, so that it can be reverted.
    """
    every = list(changes(company, draw))
    free = [change for change in every if change.service not in claimed]
    at_onset, history = free[-4:], [change for change in every if change not in free[-4:]][:count]
    oldest = max((change.days_ago for change in planted), default=0)
    for number, change in enumerate(history):
        change.days_ago = draw.uniform(0.01, 0.4) if number < today else draw.uniform(1, 7 * WEEKS)
        change.days_ago += 0 if change in free else oldest
    return history + planted, iter(at_onset)
