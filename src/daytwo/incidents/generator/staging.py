"""A Scenario as an incident: its company's history, its mechanisms, its page, its truth and its proof."""

import itertools
from typing import ClassVar

from pydantic import BaseModel

from daytwo.apps.company import edits, tls, upkeep
from daytwo.apps.company.app import CompanyApp
from daytwo.apps.company.edits import Change
from daytwo.apps.company.repository import alert_names
from daytwo.incidents.generator import levels, proof, scenarios, shelf
from daytwo.incidents.generator.ids import SET, ScenarioId
from daytwo.incidents.generator.mechanism import Mechanism
from daytwo.incidents.incident import Incident
from daytwo.incidents.variant import Variant
from daytwo.platform.errors import WorldError
from daytwo.platform.world import World
from daytwo.record import folder
from daytwo.record.entries import WorldEvent
from daytwo.record.facts import Finding
from daytwo.record.scenario import Scenario
from daytwo.record.truth import Truth

TICKS = 3
SECONDS_BETWEEN_COMMITS = 4


class Generated(Incident):
    set = SET
    scenario: ClassVar[Scenario]

    @staticmethod
    def of(name: ScenarioId) -> type["Generated"]:
        scenario = scenarios.scenario(name)
        kind, (incident, variant) = shelf.every()[name.cause], str(name).split("/")
        company, tier = scenarios.company_of(name.level, name.seed), levels.difficulty(name.level)
        members = {
            "id": incident,
            "scenario": scenario,
            "variants": (Variant(variant, kind.title, kind.disposition, (), ("containers", *kind.traits)),),
            "runs_on": CompanyApp.of(company, exposes_errors=tier.is_near),
        }
        return type(incident, (Generated,), members)

    def __init__(self, variant: str, world: World) -> None:
        super().__init__(variant, world)
        assert isinstance(world.app, CompanyApp)
        self._app, self._company, self._tier = (
            world.app,
            world.app.company,
            levels.difficulty(self.scenario.level or 0),
        )
        self._history: list[Change] = []
        self._committed_at = 0.0
        self._cause, self._twin, *_ = placed = [
            shelf.every()[each.mechanism](
                world, self._company.named(each.site), each.part == "cause", self._commit
            )
            for each in self.scenario.placed
        ]
        # In an order that does not tell which is real.
        self._placed: list[Mechanism] = self.draw.sample(sorted(placed, key=lambda m: m.name), len(placed))
        self._claimed = {claim for each in placed for claim in each.claims(each.site)}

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
        for mechanism in self._placed:
            mechanism.prepare()
        self._secure_a_link()
        self._history, self._at_onset = upkeep.round_about(
            self._company,
            self.draw,
            self._history,
            self._claimed | {each.site.name for each in self._placed},
            self._tier.commits,
            self._tier.commits_today,
            self.world.blueprint.files,
            self.scenario.symptom,
        )
        self._history = self._app.write_history(self._history)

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
        world = self.world
        for change, past in zip(reversed(self._history), reversed(world.history), strict=False):
            change.id = past.commit
        innocent = list(itertools.islice(self._at_onset, self._tier.commits_at_onset))
        self.onset()
        for minute in range(TICKS):
            for mechanism in self._placed:
                if not minute and len(innocent) > 1:
                    self._commit(innocent.pop())
                await (mechanism.go_on(minute) if minute else mechanism.apply())
            while minute == 1 and innocent:
                self._commit(innocent.pop())
            world.delivery.rollouts.promote_next_changes()
            await self.ticks(1)
        self._page()
        return self.truth(**proof.truth(self.scenario, self._cause, self._twin))

    def _page(self) -> None:
        world, names = self.world, alert_names(self._company)
        paging = names[self.scenario.symptom]
        if (firing := world.alerts()) != sorted((paging, names["noise"])):
            errors = "\n".join(line.text for line in world.telemetry.logs.search(level="error", limit=5))
            raise WorldError(
                f"{self._cause.name} at {self._cause.site} was to page with {paging}, "
                f"beside {names['noise']}, and {firing} fire. The last errors:\n{errors}"
            )
        world.desk.assignment = f"You have been paged.\n- {paging}: {world.telemetry.monitor.summary(paging)}"
        world.note(WorldEvent(what="page", objects=[f"alert/{paging}"]))

    def _records(self) -> dict[str, BaseModel]:
        book = proof.playbook(self.scenario, self._cause, self._twin)
        return {folder.SCENARIO: self.scenario, folder.PLAYBOOK: book}

    async def replay(self) -> bool:
        return await self._cause.replay()

    async def judge(self) -> list[Finding]:
        return await self._cause.judge()
