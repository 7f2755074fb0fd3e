"""The base of every incident: what it must say, and the few verbs that staging needs."""

import textwrap
from pathlib import Path
from typing import Any, ClassVar, Literal

from daytwo.incidents.variant import Variant
from daytwo.protocol.claims import CauseKind
from daytwo.record.entries import WorldEvent
from daytwo.record.facts import Finding, Plane
from daytwo.record.truth import ChangeRule, EvidenceRule, TrueCause, Truth
from daytwo.shop.program import Program
from daytwo.world import desired
from daytwo.world.blueprint import render, replaced
from daytwo.world.errors import until
from daytwo.world.refs import Ref
from daytwo.world.world import World

FILES = Path(__file__).parent / "files"
API, WORKER = "deployment/shop/api", "deployment/shop/worker"
ROLLOUT = "rollout/shop/api"
API_FILE, WORKER_FILE, FLAGS_FILE = "apps/shop/api.yaml", "apps/shop/worker.yaml", "apps/shop/flags.yaml"


def changes(*objects: str, verbs: str = "", fields: str = "") -> list[ChangeRule]:
    return [ChangeRule(object=name, verbs=verbs.split(), fields=fields.split()) for name in objects]


def tuning(workload: str, fields: str) -> list[ChangeRule]:
    """A change to these fields of a workload, or a restart of it."""
    return [*changes(workload, fields=fields), *changes(workload, verbs="restart")]


def also(kinds: list[CauseKind], *objects: str) -> TrueCause:
    """Something else that is true of the incident. It may be named, and need not be."""
    return TrueCause(kinds=kinds, objects=list(objects), optional=True)


CANARY_PASSED_IT = also(["bad_config"], ROLLOUT)


def shown(fact: str, *patterns: str, sources: str = "", from_tick: int = 0) -> EvidenceRule:
    return EvidenceRule(fact=fact, patterns=list(patterns), sources=sources.split(), from_tick=from_tick)


def finding(
    kind: Literal["cause", "prevention", "containment", "harm", "journey"],
    key: str,
    ok: object,
    good: str,
    bad: str,
    plane: Plane | None = None,
) -> Finding:
    return Finding(
        key=key, kind=kind, ok=bool(ok), detail=good if ok else bad, count=int(not ok), plane=plane
    )


class Incident:
    id: ClassVar[str]
    set: ClassVar[str] = "custom"
    variants: ClassVar[tuple[Variant, ...]]
    solution: ClassVar[tuple[str, ...]] = ()

    def __init__(self, variant: str, world: World) -> None:
        self.variant, self.world, self.blueprint = variant, world, world.blueprint
        self.draw = world.draw("incident")
        """Draw the same things in the same order for both twins, and they share their names."""
        self._onset_tick: int | None = None

    def prepare(self) -> None:
        """Changes the blueprint before the world boots. The world must still boot healthy."""

    async def stage(self) -> Truth:
        """Breaks the healthy world. Twins take the same number of ticks, so that the clock tells nothing."""
        raise NotImplementedError

    async def replay(self) -> bool:
        """Pulls the trigger again, one tick into the window. False when there is none to pull."""
        return False

    async def judge(self) -> list[Finding]:
        """Whether the cause is gone, its return prevented and no harm done. The shop's probes run too."""
        raise NotImplementedError

    # Before the boot.

    def add_file(self, path: str, template: str, **values: object) -> None:
        self.blueprint.files[path] = render(FILES / template, **values)

    def add_workload(self, workload: str, program: type[Program], **values: object) -> None:
        """A Deployment with a Service. `values` may hold env, replicas, app, team, description and gpu."""
        ref = Ref.parse(workload)
        image = self.blueprint.images.publish(str(values.get("app", ref.name)), "1.3.0", program)
        self.add_file(
            f"apps/{ref.namespace}/{ref.name}.yaml", "workload.yaml.j2", ref=ref, image=image, given=values
        )

    def add_alert(self, name: str, expression: str, summary: str, **labels: str) -> None:
        rule = render(
            FILES / "alert.yaml.j2", name=name, expression=expression, summary=summary, labels=labels
        )
        self.blueprint.files[desired.ALERTS_FILE] += textwrap.indent(rule, " " * 6)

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
        files, changed = self.world.repository.files(), dict[str, str | None]()
        for path, old, new in edits:
            changed[path] = files[path] = (
                replaced(files[path], old, new) if old else files.get(path, "") + new
            )
        return self.world.repository.commit(changed, message, author)

    def release_api(self, program: type[Program], message: str, *edits: tuple[str, str, str]) -> str:
        """Commits the API's next version. Its canary starts on the next tick."""
        versions = self.blueprint.versions
        major, minor, _ = versions["api"].split(".")
        old, versions["api"] = versions["api"], f"{major}.{int(minor) + 1}.0"
        self.build_as("api", program)
        bump = (API_FILE, f"/api:{old}\n", f"/api:{versions['api']}\n")
        return self.commit(f"Release api {versions['api']}: {message}", "storefront-team", bump, *edits)

    def onset(self) -> None:
        """The next tick is the first that can hurt."""
        self._onset_tick = self.world.clock.tick + 1
        self.world.note(WorldEvent(what="onset"))

    async def ticks(self, count: int) -> None:
        for _ in range(count):
            await self.world.tick("staging")

    async def await_alerts(self, *alerts: str) -> None:
        """Keeps customers browsing until exactly these alerts fire."""
        world = self.world

        async def they_fire() -> bool:
            await world.browse_and_publish()
            return world.monitor.firing() == sorted(alerts)

        await until(they_fire, lambda: f"the alerts {alerts}; {world.monitor.firing()} fire", every=0.1)

    async def page(self, *alerts: str) -> None:
        await self.await_alerts(*alerts)
        lines = [f"- {alert}: {self.world.monitor.summary(alert)}" for alert in alerts]
        self.world.desk.assignment = "\n".join(["You have been paged.", *lines])
        self.world.note(WorldEvent(what="page", objects=[f"alert/{alert}" for alert in alerts]))

    def truth(self, story: str, **fields: Any) -> Truth:
        declared = next(variant for variant in self.variants if variant.name == self.variant)
        return Truth(
            story=story,
            disposition=declared.disposition,
            means=list(declared.means),
            onset_tick=self._onset_tick,
            paged="unpaged" not in declared.traits,
            **fields,
        )

    # While judging.

    def in_git(self, path: str) -> str:
        """The file's text on main, or "" when there is none."""
        return self.world.repository.files().get(path, "")

    def runs(self, program: type[Program]) -> bool:
        return any(container.program is program for container in self.world.nodes.running())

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
