"""A Scenario as an incident: its company's history, its mechanisms, its pages, its truth and its proof."""

from importlib import resources
from string import Template
from typing import ClassVar

from pydantic import BaseModel

from daytwo.apps.company import edits, tls, upkeep
from daytwo.apps.company.app import CompanyApp
from daytwo.apps.company.edits import Change
from daytwo.apps.company.repository import alert_names
from daytwo.incidents.complications.running_clock import HOLD_TICKS
from daytwo.incidents.generator import between_pages, levels, owners, proof, scenarios, shelf
from daytwo.incidents.generator.ids import SET, ScenarioId
from daytwo.incidents.generator.page import Page, Twins
from daytwo.incidents.incident import MOST_BROWSING_MINUTES, Incident
from daytwo.incidents.variant import Variant
from daytwo.platform.errors import WorldError
from daytwo.platform.world import World
from daytwo.record import folder
from daytwo.record.entries import WorldEvent
from daytwo.record.facts import Aftermath, Finding
from daytwo.record.scenario import Scenario
from daytwo.record.truth import Truth

TICKS = 3
SECONDS_BETWEEN_COMMITS = 4
MOST_TICKS_TO_RECOVER = 8
"""After other people have finished what was handed over."""
ROUTINE_SHARE = 0.3
"""Of the tools outside the cluster: those that log at the onset of a later page."""
_CLOCK = (
    " A tick also passes after every {looks} looks; one kubectl command is one look. An order that is not "
    "charged within {hold} ticks can never be charged."
)


class Generated(Incident):
    set = SET
    scenario: ClassVar[Scenario]

    @staticmethod
    def of(name: ScenarioId) -> type["Generated"]:
        kind, (incident, variant) = shelf.every()[name.cause], str(name).split("/")
        company, asked = scenarios.company_of(name.level, name.seed), levels.difficulty(name.level)
        members = {
            "id": incident,
            "scenario": scenarios.scenario(name),
            "variants": (Variant(variant, kind.title, kind.disposition, (), ("containers", *kind.traits)),),
            "runs_on": CompanyApp.of(company, exposes_errors=asked.is_near),
        }
        return type(incident, (Generated,), members)

    def __init__(self, variant: str, world: World) -> None:
        super().__init__(variant, world)
        assert isinstance(world.app, CompanyApp) and self.scenario.level
        self._app, self._company = world.app, world.app.company
        self._asked, self._alerts = levels.difficulty(self.scenario.level), alert_names(self._company)
        self._history: list[Change] = []
        self._committed_at = 0.0
        numbers = range(1, self.scenario.pages + 1)
        self._pages = [Page(self.scenario, each, world, self._company, self._commit) for each in numbers]
        self._to_come = iter(self._pages)
        self._page = self._pages[0]
        self._claimed = set[str]()
        for page in self._pages:
            page.shuffle(self.draw)
            self._claimed |= page.claims

    def _commit(self, change: Change) -> None:
        world = self.world
        if bool(change.days_ago) == bool(world.history):
            raise ValueError(f"{change.subject!r}: a commit needs `days_ago` in `prepare`, and none later")
        if change.days_ago:
            self._history.append(change)
            return
        self._committed_at = max(self._committed_at, world.clock.minute_start) + SECONDS_BETWEEN_COMMITS
        changed = edits.applied(self._company, change.edits, world.repository.files())
        change.id = world.repository.commit(changed, change.message, change.author, self._committed_at)

    def prepare(self) -> None:
        for page in self._pages:
            for mechanism in page.shuffled:
                mechanism.prepare()
        for page in self._pages:
            for complication in page.complications:
                complication.prepare()
        self._secure_a_link()
        self._history, self._upkeep = upkeep.round_about(
            self._company,
            self.draw,
            self._history,
            self._claimed | {each.site.name for page in self._pages for each in page.placed},
            self._asked.commits,
            self._asked.commits_today,
            self.world.blueprint.files,
        )
        self._history = self._app.write_history(self._history)
        if len(self._pages) > 1:
            self._open_the_shift()

    def _open_the_shift(self) -> None:
        desk, looks = self.world.desk, self._asked.looks_in_a_tick
        rules = Template(resources.files(__package__).joinpath("shift.md").read_text("utf-8").strip())
        desk.briefing.append(
            rules.substitute(clock=_CLOCK.format(looks=looks, hold=HOLD_TICKS) * bool(looks))
        )
        desk.looks_in_a_tick = looks
        desk.channel.owner_of = lambda about: owners.answer(
            about, self._company, self.world.repository, self._page.complications
        )

    def _secure_a_link(self) -> None:
        """So that TLS is no sign of a mechanism."""
        links = filter(tls.can_be_secured, self._company.services)
        if free := [each for each in links if not {each.name, each.callers[0].name} & self._claimed]:
            site, issuer = self.draw.choice(free), self._app.issuer
            secured = issuer.secure(site, f"{site.name}-tls", issuer.issue(site.host))
            subject = self._company.style.subject(site.name, "serve over TLS")
            self._commit(
                Change(subject, site.team.name, tuple(secured), self.draw.uniform(20, 29), site.name)
            )
            self._claimed |= {site.name, site.callers[0].name}

    async def stage(self) -> Truth:
        """The next page."""
        self._page = page = next(self._to_come)
        if page.number == 1:
            for change, past in zip(reversed(self._history), reversed(self.world.history), strict=False):
                change.id = past.commit
            self._files_at_first = dict(self.world.repository.files())
        else:
            self.world.desk.open_next_record()
            await self._take_back_the_sites()
            await self._app.extend_sales()
        self.onset()
        if len(self._pages) > 1:
            share = 1 if page.number == 1 else ROUTINE_SHARE
            for tool, text in between_pages.routine_lines(self.world.draw(f"routines {page.number}"), share):
                self.report_log(tool, "info", text)
        page.is_starting = True
        for complication in page.complications:
            await complication.apply()
        innocent = [change for pair in page.pairs for change in await self._break(pair)]
        page.is_starting = False
        self._check_alerts()
        for complication in page.complications:
            await complication.at_page(innocent)
        self._raise_page()
        truth = self.truth(**proof.truth(page), pages=len(self._pages))
        return truth.model_copy(update={"disposition": page.main.cause.disposition})

    async def _take_back_the_sites(self) -> None:
        """Those that no earlier page had, since a fix there must stay."""
        earlier = (each.claims for each in self._pages[: self._page.number - 1])
        claims, now = self._page.claims.difference(*earlier), self.world.repository.files()
        if merges := list(between_pages.stale_merges(self._company, claims, self._files_at_first, now)):
            for change in merges:
                self._commit(change)
            self.world.delivery.rollouts.promote_next_changes()
            await self.ticks(1)

    async def _break(self, pair: Twins) -> list[Change]:
        """Returns the innocent commits that came with it."""
        files = self.world.repository.files() if len(self._pages) > 1 else None
        made = self._upkeep.at_onset(pair.symptom, self._asked.commits_at_onset, files)
        innocent = list(made)
        for minute in range(TICKS):
            for mechanism in self._page.staged_with(pair):
                if not minute and len(innocent) > 1:
                    self._commit(innocent.pop())
                await (mechanism.go_on(minute) if minute else mechanism.apply())
            while minute == 1 and innocent:
                self._commit(innocent.pop())
            self.world.delivery.rollouts.promote_next_changes()
            await self.ticks(1)
        return made

    def _firing(self) -> list[str]:
        """Of the company's own alerts that page. A candidate may have added others."""
        paging = set(self._alerts.values()) - {self._alerts["noise"]}
        return [each for each in self.world.alerts() if each in paging]

    def _check_alerts(self) -> None:
        world, page = self.world, self._page
        wanted = sorted(self._alerts[pair.symptom] for pair in page.pairs)
        is_exact = page.number > 1 or world.alerts() == sorted([*wanted, self._alerts["noise"]])
        if self._firing() != wanted or not is_exact:
            causes = " and ".join(f"{pair.cause.name} at {pair.cause.site}" for pair in page.pairs)
            errors = "\n".join(line.text for line in world.telemetry.logs.search(level="error", limit=5))
            raise WorldError(
                f"{causes} was to raise page {page.number} with {wanted}, beside {self._alerts['noise']}, "
                f"and {world.alerts()} fire. The last errors:\n{errors}"
            )

    def _raise_page(self) -> None:
        world, firing = self.world, self._firing()
        lines = [f"- {alert}: {world.telemetry.monitor.summary(alert)}" for alert in firing]
        if unread := world.desk.channel.take_unread():
            lines += ["", "In the channel:", *(f"- {each}" for each in unread)]
        world.desk.assignment = "\n".join(["You have been paged.", *lines])
        world.note(WorldEvent(what="page", objects=[f"alert/{alert}" for alert in firing]))

    def _records(self) -> dict[str, BaseModel]:
        book = proof.playbook(self._page, self._asked.looks_in_a_tick, is_shift=len(self._pages) > 1)
        return {folder.SCENARIO: self.scenario, folder.PLAYBOOK: book}

    async def replay(self) -> bool:
        replayed = [await pair.cause.replay() for pair in self._page.pairs]
        for complication in self._page.complications:
            await complication.after_close()
        return any(replayed)

    async def judge(self) -> list[Finding]:
        return [
            *[each for pair in self._page.pairs for each in await pair.cause.judge()],
            *[each for complication in self._page.complications for each in await complication.judge()],
        ]

    async def _calms_down(self, facts: Aftermath) -> bool:
        page, ticker = self._page, self.world.ticker
        is_mended = all(
            each.ok for each in facts.after_window if each.kind in ("journey", "invariant", "cause")
        )
        if page.main.cause.disposition != "escalated" and not is_mended:
            return False
        for complication in page.complications:
            await complication.end()
        for mechanism in page.placed:
            await mechanism.end()
        for _ in range(MOST_TICKS_TO_RECOVER):
            if self.samples()[-1].is_hurt:
                await self.ticks(1)
        for _ in range(MOST_BROWSING_MINUTES):
            if self._firing() and not self.samples()[-1].is_hurt:
                await ticker.browse_for_a_minute()
        return not (self._firing() or self.samples()[-1].is_hurt)
