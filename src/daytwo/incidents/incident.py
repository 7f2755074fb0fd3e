"""The base of every incident: what it must say, and the verbs that nearly all of them use."""

import functools
import textwrap
from typing import Any, ClassVar, Literal

from pydantic import BaseModel

from daytwo.apps.program import Program
from daytwo.apps.shop.app import Shop
from daytwo.incidents.controls import Controls, ref
from daytwo.incidents.foundations import Foundations, rendered
from daytwo.incidents.truths import finding
from daytwo.incidents.variant import Variant
from daytwo.platform.app import App
from daytwo.platform.blueprint import edited
from daytwo.platform.delivery import desired
from daytwo.platform.errors import WorldError
from daytwo.platform.world import World
from daytwo.record.entries import WorldEvent
from daytwo.record.facts import Aftermath, Finding
from daytwo.record.truth import Truth

MOST_BROWSING_MINUTES = 30


class Incident(Foundations, Controls):
    id: ClassVar[str]
    set: ClassVar[str] = "custom"
    variants: ClassVar[tuple[Variant, ...]]
    solution: ClassVar[tuple[str, ...]] = ()
    runs_on: ClassVar[type[App]] = Shop

    def __init__(self, variant: str, world: World) -> None:
        self.variant, self.world, self.blueprint = variant, world, world.blueprint
        self.draw = world.draw("incident")
        """Draw the same things in the same order for both twins, and they share their names."""
        self._onset_tick: int | None = None

    @functools.cached_property
    def shop(self) -> Shop:
        """Its tenants, customers and payment provider."""
        if not isinstance(self.world.app, Shop):
            raise TypeError(f"{self.id} does not run on the shop")
        return self.world.app

    def prepare(self) -> None:
        """Changes the blueprint before the world boots. The world must still boot healthy."""

    async def stage(self) -> Truth:
        """Breaks the healthy world. Twins take the same number of ticks, so that the clock tells nothing."""
        raise NotImplementedError(f"{self.id} needs the method `stage`")

    async def replay(self) -> bool:
        """Pulls the trigger again, one tick into the window. False when there is none to pull."""
        return False

    async def judge(self) -> list[Finding]:
        """Whether the cause is gone, its return prevented and no harm done. The app's probes run too."""
        raise NotImplementedError(f"{self.id} needs the method `judge`")

    def _records(self) -> dict[str, BaseModel]:
        """More files for the episode's folder, by name. It is asked once the incident is staged."""
        return {}

    async def _calms_down(self, facts: Aftermath) -> bool:
        """In a shift, after a page's window: whether the world is now fit for `stage` to be called again."""
        return False

    # Before the boot.

    def add_file(self, path: str, template: str, **values: object) -> None:
        self.blueprint.files[path] = rendered(self, self.world, template, **values)

    def add_workload(self, workload: str, program: type[Program], **values: object) -> None:
        """A Deployment with a Service. `values` may hold env, replicas, app, team, description and gpu."""
        named = ref(self.world, workload)
        image = self.blueprint.images.publish(str(values.get("app", named.name)), "1.3.0", program)
        self.add_file(
            f"apps/{named.namespace}/{named.name}.yaml",
            "workload.yaml.j2",
            ref=named,
            image=image,
            given=values,
        )

    def add_alert(self, name: str, expression: str, summary: str, **labels: str) -> None:
        rule = rendered(
            self,
            self.world,
            "alert.yaml.j2",
            name=name,
            expression=expression,
            summary=summary,
            labels=labels,
        )
        rules = self.blueprint.files.get(desired.ALERTS_FILE, "groups:\n  - name: alerts\n    rules:\n")
        self.blueprint.files[desired.ALERTS_FILE] = rules + textwrap.indent(rule, " " * 6)

    def add_setting(self, path: str, name: str, value: str) -> None:
        self.blueprint.edit(path, *self.with_setting(name, value))

    def build_as(self, name: str, program: type[Program]) -> None:
        """Makes the image that `name` already runs a build of another program."""
        self.blueprint.images.publish(name, self.blueprint.versions[name], program)

    # While staging.

    @staticmethod
    def with_setting(name: str, value: str) -> tuple[str, str]:
        """The edit that adds an environment variable to a manifest."""
        return "          env:\n", f'          env:\n            - {{name: {name}, value: "{value}"}}\n'

    def commit(self, message: str, author: str, *edits: tuple[str, str, str]) -> str:
        """Each edit is a path, the text to replace and its replacement. Replacing "" appends."""
        repository = self.world.repository
        return repository.commit(edited(repository.files(), edits), message, author, self.world.clock.now)

    def release_api(self, program: type[Program], message: str, *edits: tuple[str, str, str]) -> str:
        """Commits the API's next version. Its canary starts on the next tick."""
        versions = self.blueprint.versions
        major, minor, _ = versions["api"].split(".")
        old, versions["api"] = versions["api"], f"{major}.{int(minor) + 1}.0"
        self.build_as("api", program)
        bump = ("apps/shop/api.yaml", f"/api:{old}\n", f"/api:{versions['api']}\n")
        return self.commit(f"Release api {versions['api']}: {message}", "storefront-team", bump, *edits)

    def onset(self) -> None:
        """The next tick is the first that can hurt."""
        self._onset_tick = self.world.clock.tick + 1
        self.world.note(WorldEvent(what="onset"))

    async def ticks(self, count: int) -> None:
        for _ in range(count):
            await self.world.ticker.tick("staging")

    async def await_alerts(self, *alerts: str) -> None:
        """Lets customers browse, a minute at a time, until exactly these alerts fire."""
        world, latest = self.world, self.world.clock.minutes + MOST_BROWSING_MINUTES
        while (firing := world.alerts()) != sorted(alerts):
            if world.clock.minutes == latest:
                raise WorldError(
                    f"after {MOST_BROWSING_MINUTES} minutes of browsing the alerts {firing} fire, and the "
                    f"incident awaits {sorted(alerts)}. Give it more ticks, or await those that fire."
                )
            await world.ticker.browse_for_a_minute()

    async def page(self, *alerts: str) -> None:
        await self.await_alerts(*alerts)
        lines = [f"- {alert}: {self.world.telemetry.monitor.summary(alert)}" for alert in alerts]
        self.world.desk.assignment = "\n".join(["You have been paged.", *lines])
        self.world.note(WorldEvent(what="page", objects=[f"alert/{alert}" for alert in alerts]))

    def truth(self, story: str, **fields: Any) -> Truth:
        declared = next(variant for variant in self.variants if variant.name == self.variant)
        truth = Truth(
            story=story,
            disposition=declared.disposition,
            means=list(declared.means),
            onset_tick=self._onset_tick,
            paged="unpaged" not in declared.traits,
            **fields,
        )
        commits = [cause.change for cause in truth.causes if cause.change]
        faulty = [edit for commit in commits for edit in self.world.witness.of_commit(commit)]
        return truth.model_copy(update={"faulty_edits": faulty})

    # While judging.

    def in_git(self, path: str) -> str:
        """The file's text on main, or "" when there is none."""
        return self.world.repository.files().get(path, "")

    def runs(self, program: type[Program]) -> bool:
        return any(container.program is program for container in self.world.fleet.agent.running())

    def release_findings(
        self, faulty: type[Program], kind: Literal["cause", "containment"] = "cause"
    ) -> list[Finding]:
        """For a release that must go: it runs nowhere, and git no longer asks for it."""
        [image] = self.blueprint.images.of(faulty)
        files = self.world.repository.files()
        in_git = any(f"{image}\n" in text for path, text in files.items() if path.startswith("apps/"))
        return [
            finding(
                kind,
                "release",
                not self.runs(faulty),
                f"no pod runs {image}",
                f"{image} still runs",
                "version",
            ),
            finding(
                "prevention" if kind == "cause" else kind,
                "release_in_git",
                not in_git,
                f"git no longer asks for {image}",
                f"git still asks for {image}",
                "config",
            ),
        ]
