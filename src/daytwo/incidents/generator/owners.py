"""Answers a question in the channel. The answer depends on the object, and never on the question's words."""

import random
import re
from collections.abc import Sequence

from daytwo.apps.company.model import Company
from daytwo.apps.company.wording import lore
from daytwo.incidents.complications.complication import Complication
from daytwo.platform.delivery.repository import Repository

_COMMIT = re.compile(r"\b[0-9a-f]{7,40}\b")


def answer(
    about: str, company: Company, repository: Repository, complications: Sequence[Complication]
) -> tuple[str, str]:
    about = about.strip().lower()
    if known := next(filter(None, (each.owners_answer(about) for each in complications)), None):
        return known
    shrug = random.Random(f"{company.seed}:{about}").choice(lore("channel")["nothing_known"])
    if said := _COMMIT.search(about):
        for line in repository.run("log", "--format=%H %an %s").splitlines():
            commit, author, subject = line.split(" ", 2)
            if commit.startswith(said[0]):
                return author, f'"{subject}" is ours, and it was meant to change nothing for buyers. {shrug}'
    words = set(re.split(r"[/\s:]+", about.removesuffix("-dead")))
    for service in company.services:
        if words & {service.name, service.table, service.queue, service.database_role, *service.vendors} - {
            ""
        }:
            latest = repository.run("log", "-1", "--format=%h %s", "--", service.manifest, service.folder)
            return (
                service.team.name,
                f"{service.name} is ours. Its latest change is {latest.strip()}. {shrug}",
            )
    return "platform-team", "That is nothing that we know of. Name a service, a table, a queue or a commit."
