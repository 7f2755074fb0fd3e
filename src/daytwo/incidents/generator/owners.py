"""Answers a question in the channel. The answer depends on the object, and never on the question's words."""

import random
import re
from collections.abc import Sequence

from daytwo.apps.company.model import Company, Service
from daytwo.apps.company.wording import lore
from daytwo.incidents.complications.complication import Complication
from daytwo.platform.delivery.repository import Repository

Said = tuple[str, str]
_COMMIT = re.compile(r"(?:commit\W)?([0-9a-f]{7,40})")


def _service_of(name: str, company: Company) -> Service | None:
    """An object is named for its service, or begins with that name."""
    for service in sorted(company.services, key=lambda each: -len(each.name)):
        own = {service.name, service.table, service.queue, service.database_role, *service.vendors} - {""}
        if name.removesuffix("-dead") in own or name.startswith(f"{service.name}-"):
            return service
    return None


def _of_commit(about: str, repository: Repository) -> Said | None:
    said = _COMMIT.fullmatch(about)
    for line in repository.run("log", "--format=%H %an %s").splitlines() if said else ():
        commit, author, subject = line.split(" ", 2)
        if said and commit.startswith(said[1]):
            return author, f'"{subject}" is ours, and it was meant to change nothing for buyers.'
    return None


def _of_service(about: str, company: Company, repository: Repository) -> Said | None:
    # From the end, since a namespace may have the name of a service.
    found = (_service_of(name, company) for name in reversed(re.split(r"[/\s:]+", about)))
    if (service := next(filter(None, found), None)) is None:
        return None
    latest = repository.run("log", "-1", "--format=%h %s", "--", service.manifest, service.folder).strip()
    return service.team.name, f"{service.name} is ours. Its latest change is {latest}."


def _listed(kind: str, about: str) -> Said | None:
    owners = lore("channel")[kind]
    return next(((each["who"], each["says"]) for each in owners if re.match(each["of"], about)), None)


def answer(
    about: str, company: Company, repository: Repository, complications: Sequence[Complication]
) -> Said:
    about = about.strip().lower()
    if known := next(filter(None, (each.owners_answer(about) for each in complications)), None):
        return known
    if known := _listed("owners", about):
        return known
    if known := _of_commit(about, repository) or _of_service(about, company, repository):
        shrug = random.Random(f"{company.seed}:{about}").choice(lore("channel")["nothing_known"])
        return known[0], f"{known[1]} {shrug}"
    unknown = "That is nothing that we know of. Name a service, a table, a queue or a commit."
    return _listed("owners_of_the_rest", about) or ("platform-team", unknown)
