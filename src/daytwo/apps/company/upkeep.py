"""The everyday commits of a company. They change what runs, and hurt nobody."""

import contextlib
import itertools
import random
from collections import Counter
from collections.abc import Collection, Iterator, Mapping

from daytwo.apps.company import chores, edits
from daytwo.apps.company.chores import Chore
from daytwo.apps.company.edits import Change
from daytwo.apps.company.habits import EXPLAINED_SHARE, Habits
from daytwo.apps.company.model import Company, Service
from daytwo.apps.company.repository import flags_file
from daytwo.apps.company.wording import filled, fits, lore
from daytwo.platform.delivery.builds import VERSION_FILE

WEEKS = 6
REVERTED_SHARE = 0.07
FEWEST_IN_A_SHIFT = 2
"""Of the commits that come with an onset."""
_SUSPECTED = {
    "checkout": "in-checkout|optional",
    "backlog": "in-payment",
    "money": "pricing|tax|shipping|promotions|currency|catalogue|payments",
}
"""By symptom: where a responder looks first."""
_RESTARTS_SAFELY = "needed !preloads !journal"
"""A new pod of the others needs its database or its volume, which may be what is broken."""


def _settled(company: Company, planted: list[Change], files: Mapping[str, str]) -> dict[str, float]:
    """By path: the age of the first planted commit to it. A later commit might stop that being reverted."""
    ages, held = dict[str, float](), dict(files)
    for change in sorted(planted, key=lambda each: -each.days_ago):
        held |= (changed := edits.applied(company, change.edits, held))
        ages = dict.fromkeys(changed, change.days_ago) | ages
    return ages


class Upkeep:
    """Makes commits from the oldest to the newest, each against the files as the one before left them."""

    def __init__(
        self,
        company: Company,
        draw: random.Random,
        files: Mapping[str, str],
        claimed: Collection[str],
        settled: dict[str, float],
    ) -> None:
        self._company, self._draw, self._files, self._claimed = company, draw, dict(files), claimed
        self._habits, self._settled = Habits.of(company), settled
        self._busyness = [draw.choice((2, 2, 3, 5)) for _ in company.services]
        self._left = {
            service: [each for each in chores.every() if chores.is_harmless(each, service, claimed)]
            for service in company.services
        }
        self._done, self._uses = set[tuple[Service, str]](), Counter[Chore]()
        self._revert: tuple[Change, list[str]] | None = None
        """One that is to come, and the paths that wait for it."""

    def _paths(self, chore: Chore, service: Service) -> list[str]:
        if chore.is_flag:
            return [flags_file(self._company)]
        return [] if chore.is_prose else [service.source, service.manifest]

    def _are_open(self, paths: list[str], days_ago: float) -> bool:
        return all(self._settled.get(path, -1) < days_ago for path in paths)

    def _is_due(self, chore: Chore, service: Service, days_ago: float) -> bool:
        paths = self._paths(chore, service)
        return (
            (not chore.after or (service, chore.after) in self._done)
            and not (chore.is_flag and self._company.the("flags").name in self._claimed)
            and not (self._revert and paths == self._revert[1])
            and self._are_open(paths, days_ago)
        )

    def _weight(self, chore: Chore, days_ago: float) -> float:
        """What few services can have comes first, and what the log has shown already comes last."""
        breadth = 0.4 if chore.is_prose else 1 if chore.where == "anywhere" else 2
        is_timely = chore.after or chore.upstream or (chore.guilt and days_ago < 1)
        return breadth * (3 if is_timely else 1) / (1 + self._uses[chore]) ** 4

    def _commit(self, service: Service, days_ago: float, least_guilt: int = 0) -> Change | None:
        due = [each for each in self._left[service] if self._is_due(each, service, days_ago)]
        if not (due := [each for each in due if each.guilt >= least_guilt]):
            return None
        [chore] = self._draw.choices(due, [self._weight(each, days_ago) for each in due])
        return self._change(chore, service, days_ago)

    def _change(self, chore: Chore, service: Service, days_ago: float) -> Change:
        draw, habits = self._draw, self._habits
        group = chore.group or chore.id
        self._left[service] = [each for each in self._left[service] if (each.group or each.id) != group]
        known = chores.facts_for(chore, service, habits, self._claimed, draw)
        text = filled(chore.say[(self._uses[chore] + self._company.seed) % len(chore.say)], known, draw)
        self._uses[chore] += 1
        reason = draw.choice([*chore.why, *draw.sample(lore("habits")["any_reason"], 1)])
        body = habits.body(filled(reason, known, draw), draw, is_plain=chore.is_prose)
        change = Change(
            self._company.style.subject(service.name, text, "docs" * chore.is_prose),
            service.team.name,
            tuple(chores.edits_of(chore, service, habits, known, draw)),
            days_ago,
            service.name,
            body=body if draw.random() < EXPLAINED_SHARE else "",
            is_prose=chore.is_prose,
        )
        changed = edits.applied(self._company, change.edits, self._files)
        if days_ago and not (chore.is_prose or self._revert) and draw.random() < REVERTED_SHARE:
            self._revert = self._undoing(change, changed), self._paths(chore, service)
        else:
            self._done.add((service, chore.id))
        self._files |= changed
        return change

    def _undoing(self, change: Change, changed: Collection[str]) -> Change:
        """The version goes on rising, since a tag is never used twice."""
        before = [edits.file(path, self._files[path]) for path in changed if not path.endswith(VERSION_FILE)]
        reason = filled(self._draw.choice(lore("habits")["second_thoughts"]), {}, self._draw)
        return Change(
            f'Revert "{change.subject}"',
            change.author,
            tuple(before),
            service=change.service,
            body=self._habits.body(reason, self._draw, is_plain=True),
        )

    def next_change(self, days_ago: float) -> Change:
        if self._revert and self._draw.random() < 0.6:
            (revert, paths), self._revert = self._revert, None
            if self._are_open(paths, days_ago):
                self._files |= edits.applied(self._company, revert.edits, self._files)
                revert.days_ago = days_ago
                return revert
        # The service is drawn before the chore, so that a claimed one has as many commits as any other.
        services = self._company.services
        for service in [*self._draw.choices(services, self._busyness, k=3), *services]:
            if change := self._commit(service, days_ago):
                return change
        raise ValueError(f"{self._company.name} has too few services for so many commits")

    def at_onset(self, symptom: str, most: int, files: Mapping[str, str] | None = None) -> list[Change]:
        """Each on a service of its own that is not claimed, the likeliest suspect first.

        `files` are the repository's, if others have written to it, as they have in a shift.
        """
        self._revert, made = None, list[Change]()
        self._files = dict(files or self._files)
        free = [each for each in self._company.services if each.name not in self._claimed]
        free = [each for each in free if fits(_RESTARTS_SAFELY, each) or each.role.is_optional]
        self._draw.shuffle(free)
        for service in (each for each in free if each.role.is_optional):
            self._left[service] = [each for each in self._left[service] if each.is_flag]
        free.sort(key=lambda each: not fits(_SUSPECTED.get(symptom, ""), each))
        for guilt, service in itertools.product((2, 1, 0) if files else (2, 1), free):
            is_wanted = len(made) < most and all(each.service != service.name for each in made)
            # Somebody may have changed the lines that a chore edits, or done it already.
            with contextlib.suppress(*(ValueError, KeyError) if files else ()):
                change = self._commit(service, 0, guilt) if is_wanted else None
                if change and (not files or edits.applied(self._company, change.edits, files)):
                    made.append(change)
        if files and len(made) < FEWEST_IN_A_SHIFT:
            made += itertools.islice(self._notes(), FEWEST_IN_A_SHIFT - len(made))
        return made

    def _notes(self) -> Iterator[Change]:
        """A long shift claims most services and uses up the chores of the rest. Prose never runs out."""
        for service in self._draw.sample(self._company.services, len(self._company.services)):
            prose = [each for each in chores.every() if each.is_prose and fits(each.needs, service)]
            yield self._change(self._draw.choice(prose), service, 0)


def round_about(
    company: Company,
    draw: random.Random,
    planted: list[Change],
    claimed: Collection[str],
    count: int,
    today: int,
    files: Mapping[str, str],
) -> tuple[list[Change], Upkeep]:
    """A history of `count` commits to `files`, `today` of them from the last hours, and the planted ones.

    Also the maker of the commits that come with an onset.
    """
    # Some services have had no release for a while, so that one with a planted commit does not stand out.
    quiet = {each.manifest: draw.uniform(1, 30) for each in draw.sample(company.services, 2)}
    quiet = quiet if len(company.services) > 14 else {}
    upkeep = Upkeep(company, draw, files, claimed, quiet | _settled(company, planted, files))
    ages = [draw.uniform(0.01, 0.4) if n < today else draw.uniform(1, 7 * WEEKS) for n in range(count)]
    history = [upkeep.next_change(days_ago) for days_ago in sorted(ages, reverse=True)]
    return history + planted, upkeep
