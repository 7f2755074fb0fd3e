"""What a company has written down: READMEs, runbooks, tickets, post-mortems and the desk's memory.

All of it follows from the company's seed, so none of it can tell what is broken. It quotes no error message,
since a candidate could cite that as evidence.
"""

import random
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from typing import Any

from daytwo.apps.company import edits
from daytwo.apps.company.edits import Change
from daytwo.apps.company.habits import Habits
from daytwo.apps.company.model import Company, Service, Team
from daytwo.apps.company.rendering import render
from daytwo.apps.company.repository import alert_names
from daytwo.apps.company.wording import filled, fits, lore
from daytwo.platform.desk import Memory

MOVED_IN = (60, 85)
"""How many days ago the older papers came into the repository. That is before any everyday commit."""
RECENT_DAYS = 40
MEMORIES = 3
Entry = dict[str, Any]


class _Papers:
    def __init__(self, company: Company, today: date) -> None:
        self._company, self._today, self._habits = company, today, Habits.of(company)
        self._draw, self._uses = random.Random(f"{company.seed}:papers"), Counter[str]()
        self._numbers = sorted(self._draw.sample(range(200, 1000), 2 * len(company.services)))

    def _render(self, paper: str, **values: object) -> str:
        draw = self._draw
        return render(
            f"papers/{self._habits.voice}/{paper}.md.j2",
            self._company,
            habits=self._habits,
            alerts=alert_names(self._company) if paper in ("runbook", "repository") else {},
            pick=lambda *choices: draw.choice(choices),
            sometimes=lambda share=0.5: draw.random() < share,
            **values,
        )

    def _fitting(self, kind: str, service: Service) -> Entry:
        """The least used entry, and of those rather one that few services fit. Its texts are filled in."""
        draw, known = self._draw, self._habits.facts(service)
        entries = {name: each for name, each in lore(kind).items() if fits(each.get("needs", ""), service)}

        def turn(name: str) -> float:
            return self._uses[f"{kind} {name}"] + draw.random() * (0.5 if entries[name].get("needs") else 1)

        self._uses[f"{kind} {(name := min(entries, key=turn))}"] += 1
        known |= {"minutes": str(draw.randint(12, 95)), "number": str(draw.randint(14, 380))}
        return {"name": name} | {
            key: self._habits.spoken(filled(value, known, draw)) if isinstance(value, str) else value
            for key, value in entries[name].items()
        }

    def _day(self, days_ago: float) -> date:
        """Tickets and reviews are written on working days."""
        day = self._today - timedelta(days=int(days_ago) + 1)
        return day - timedelta(days=max(0, day.weekday() - 4))

    def _change(self, kind: str, scope: str, author: str, files: dict[str, str], days_ago: float) -> Change:
        text = filled(lore("habits")["subjects"][self._habits.voice][kind], {"files": len(files)}, self._draw)
        written = tuple(edits.file(path, content) for path, content in files.items())
        return Change(self._company.style.subject(scope, text, "docs"), author, written, days_ago)

    def _front(self) -> Change:
        files = {
            "README.md": self._render("repository"),
            self._habits.codeowners: render("papers/codeowners.j2", self._company, habits=self._habits),
        }
        return self._change("front", "repo", "platform-team", files, MOVED_IN[1] + self._draw.random())

    def _manuals(self, service: Service) -> dict[str, str]:
        values = {"s": service, "f": self._habits.facts(service)}
        lore_of = [self._fitting("advice", service)["text"] for _ in range(self._draw.choice((1, 2, 2)))]
        reviewed = self._day(self._draw.uniform(100, 600))
        return {
            f"{service.folder}/README.md": self._render("service", **values),
            self._habits.runbook(service): self._render(
                "runbook", **values, advice=list(dict.fromkeys(lore_of)), reviewed=reviewed
            ),
        }

    def _ticket(self, service: Service, days_ago: float) -> dict[str, str]:
        key = f"{self._company.style.ticket_prefix}-{self._numbers.pop(0)}"
        entry, day = self._fitting("tickets", service), self._day(days_ago)
        text = self._render("ticket", s=service, key=key, day=day, t={"reply": "", "by": ""} | entry)
        return {f"{self._habits.tickets}/{key}-{service}.md": text}

    def _postmortem(self, service: Service, entry: Entry, days_ago: float) -> dict[str, str]:
        day, hour = self._day(days_ago), self._draw.randint(6, 20)
        began = datetime(day.year, day.month, day.day, hour, self._draw.randrange(60))
        times = [began + timedelta(minutes=self._draw.randint(n, 2 * n)) for n in (0, 4, 12, 30)]
        text = self._render("postmortem", s=service, day=day, times=[f"{t:%H:%M}" for t in times], p=entry)
        return {f"{self._habits.postmortems}/{day}-{service}-{entry['name']}.md": text}

    def _of_team(self, team: Team) -> Iterator[Change]:
        draw, scope = self._draw, team.name.removesuffix("-team")
        manuals, reviews = dict[str, str](), dict[str, str]()
        for service in (each for each in self._company.services if each.team == team):
            manuals |= self._manuals(service)
            # One that blames a change is older than the repository, whose log does not show that change.
            entry = self._fitting("postmortems", service)
            if entry.get("needs_no_commit") and draw.random() < 0.25:
                days_ago = draw.uniform(2, RECENT_DAYS)
                review = self._postmortem(service, entry, days_ago + draw.randint(2, 6))
                yield self._change("review", service.name, team.name, review, days_ago)
            else:
                reviews |= self._postmortem(service, entry, draw.uniform(130, 700))
        yield self._change("manuals", scope, team.name, manuals, draw.uniform(*MOVED_IN))
        if reviews:
            yield self._change("reviews", scope, team.name, reviews, draw.uniform(*MOVED_IN))

    def _tickets(self) -> Iterator[Change]:
        """Their numbers rise with their dates. The tracker is copied into the repository now and then."""
        draw, services = self._draw, self._company.services
        about = draw.sample(services, len(services)) + draw.sample(services, len(services) // 3)
        copies = [draw.uniform(*MOVED_IN), *(draw.uniform(n, n + 6) for n in (34, 18, 2))]
        files: list[dict[str, str]] = [{} for _ in copies]
        for service, age in zip(
            about, sorted((9 + 300 * draw.random() ** 2 for _ in about), reverse=True), strict=True
        ):
            files[next(n for n, copied in enumerate(copies) if copied < age)] |= self._ticket(service, age)
        for days_ago, copied in zip(copies, files, strict=True):
            if copied:
                yield self._change("tickets", "tickets", "sre-team", copied, days_ago)

    def changes(self) -> list[Change]:
        teams = [team for team in self._company.teams if any(s.team == team for s in self._company.services)]
        return [self._front(), *(each for team in teams for each in self._of_team(team)), *self._tickets()]

    def memories(self) -> list[Memory]:
        about = self._draw.sample(self._company.needed, MEMORIES)
        entries = [self._fitting("memories", service) for service in about]
        return [Memory(each["title"], each["resolution"]) for each in entries]


def changes(company: Company, now: float) -> list[Change]:
    """The commits by which the papers arrive."""
    return _Papers(company, datetime.fromtimestamp(now, UTC).date()).changes()


def memories(company: Company) -> list[Memory]:
    return _Papers(company, date.min).memories()


def founding(company: Company) -> list[tuple[str, str, str]]:
    """The first commits, as a Blueprint takes them."""
    style, said = company.style, lore("habits")["founding"][Habits.of(company).voice]
    prefixes = (f"{style.source_folder}/", "db/", "apps/", "")
    return [
        (prefix, subject, "platform-team" if prefix else "sre-team")
        for prefix, subject in zip(prefixes, said, strict=True)
    ]
