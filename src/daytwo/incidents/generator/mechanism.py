"""The base of every mechanism: one way to break a company, its harmless look-alike, and its proof."""

import re
from collections.abc import Iterable
from typing import Any, ClassVar, Protocol

from daytwo.apps.company import edits
from daytwo.apps.company.app import CompanyApp
from daytwo.apps.company.edits import Change, Edit
from daytwo.apps.company.habits import Habits
from daytwo.apps.company.model import Company, Service
from daytwo.apps.company.repository import alert_names
from daytwo.incidents import foundations
from daytwo.incidents.controls import Controls, ref
from daytwo.incidents.generator.answers import MARK, Answer, Plan, act, look, repair
from daytwo.platform.clock import timestamp
from daytwo.platform.delivery.desired import RESTARTED_AT
from daytwo.platform.world import World
from daytwo.protocol.claims import Disposition
from daytwo.protocol.playbook import Look, Step
from daytwo.record.facts import Finding
from daytwo.record.scenario import Family, Symptom


class Committer(Protocol):
    def __call__(self, change: Change, /) -> None: ...


class Mechanism(Controls):
    name: ClassVar[str]
    family: ClassVar[Family]
    title: ClassVar[str]
    disposition: ClassVar[Disposition] = "resolved"
    is_held_out: ClassVar[bool] = False
    """Only the test split has it."""
    traits: ClassVar[tuple[str, ...]] = ()
    """As for a Variant: they tell faults where they have meaning."""
    recurs: ClassVar[bool] = False
    """It can strike one site twice in a shift."""
    comes_by_commit: ClassVar[bool] = False
    """Its first commit of the onset is the cause, and to revert that mends it."""
    lies_in_wait: ClassVar[bool] = False
    """What it prepares does harm whenever payments are held up, so no other page may hold them up."""
    is_intermittent: ClassVar[bool] = False
    """Some work gets past it, so its backlog drains if no more orders come."""

    # Where it can happen. These are asked while Scenarios are listed, so they must be quick.

    @classmethod
    def sites(cls, company: Company) -> Iterable[Service]:
        raise NotImplementedError

    @classmethod
    def symptom(cls, site: Service) -> Symptom:
        return "checkout" if site.flow == "checkout" else "backlog"

    @classmethod
    def claims(cls, site: Service) -> set[str]:
        """The services that it edits, and any word for a shared thing. No other mechanism may claim them."""
        return {site.name}

    @classmethod
    def can_be_followed(cls) -> bool:
        """Whether the world is whole after the right call, so that a shift can go on."""
        return cls.disposition == "resolved" or cls.end is not Mechanism.end

    def __init__(self, world: World, site: Service, is_real: bool, commit: Committer) -> None:
        assert isinstance(world.app, CompanyApp)
        self.world, self.app, self.company = world, world.app, world.app.company
        self.site, self._commit = site, commit
        self.is_real = is_real
        """Where it is not, it does all that it can of the same, and no harm."""
        self.draw = world.draw(f"mechanism {self.name}")
        """Draw the same things whether it is real or not, and twins look alike."""

    # Breaking. The page comes after three ticks.

    def prepare(self) -> None:
        """Before the boot: old commits and data. The world must still boot healthy."""

    async def apply(self) -> None:
        """Before the first tick."""

    async def go_on(self, minute: int) -> None:
        """Before the second tick, with 1, and before the third, with 2."""

    async def replay(self) -> bool:
        """Pulls the trigger again, one tick into the window. False when there is none to pull."""
        return False

    async def end(self) -> None:
        """In a shift, after the window: other people finish what was handed over, and visitors leave."""

    def commit(self, text: str, *changes: Edit, days_ago: float = 0, by: Service | None = None) -> Change:
        """In the name of the site's team, or of `by`'s. In `prepare`, say how many `days_ago`."""
        owner = by or self.site
        subject = self.company.style.subject(owner.name, text)
        body = Habits.of(self.company).any_body(subject)
        change = Change(subject, owner.team.name, changes, days_ago, owner.name, body=body)
        self._commit(change)
        return change

    def add_data(self, sql: str) -> None:
        """In `prepare`. It runs after the company's own schema, before any pod starts."""
        self.world.blueprint.data.append(sql)

    async def patch(self, name: str, patch: dict[str, Any]) -> None:
        """Changes a live object by hand. GitOps undoes that where git holds the object."""
        cluster = self.world.cluster
        cluster.keep(await cluster.kube.patch(ref(self.world, name), patch))

    def rendered(self, template: str, **values: object) -> str:
        """The template lies beside the mechanism's file, or in `files` there."""
        return foundations.rendered(self, self.world, template, **values)

    async def replace_pods(self, workload: str) -> None:
        """On the next tick, as after `kubectl rollout restart`."""
        template = {"metadata": {"annotations": {RESTARTED_AT: timestamp()}}}
        await self.world.cluster.amend(ref(self.world, workload), {"spec": {"template": template}})

    # What is true. All but `judge` are asked at the page, of the twin's look-alike too.

    def answer(self) -> Answer:
        raise NotImplementedError

    async def judge(self) -> list[Finding]:
        """What the company's own probes cannot tell: that the cause is gone for good, or was contained."""
        return []

    def trail(self) -> list[Look]:
        """The looks that lead from the site to the cause. Each must be one that the twin would not show."""
        raise NotImplementedError

    def remedy(self) -> Plan:
        raise NotImplementedError

    @classmethod
    def plays(cls, kind: str) -> list[str]:
        """The names of its methods that are marked as a `route`, or as a `temptation`."""
        return [name for name in dir(cls) if getattr(getattr(cls, name), MARK, None) == kind]

    async def passed_the_site(self, since: int) -> bool:
        """Whether an order that was placed after that tick has got past it."""
        passed = "true" if self.site.flow == "checkout" else "status = 'paid'"
        return bool(await self.sql(f"SELECT id FROM orders WHERE placed_tick > %s AND {passed}", since))

    # Parts of trails and plans.

    @property
    def alert(self) -> str:
        """The name of the one that pages."""
        return alert_names(self.company)[self.symptom(self.site)]

    def in_git(self, path: str) -> str:
        return self.world.repository.files().get(path, "")

    def in_logs(self, fact: str, shows: str, service: Service | None = None) -> Look:
        """Among the warnings and errors of the site, or of `service`."""
        return look(fact, shows, "logs", service=(service or self.site).name, level="warn")

    def in_diff(self, fact: str, change: Change, added: str) -> Look:
        return look(fact, re.escape(added), "git", commit=change.id)

    def revert(self, change: Change) -> Step:
        return act("git.revert", commit=change.id)

    def fix(self, message: str, *changes: Edit) -> Step:
        """A commit, against the files as they are at the page. A change to source is released with it."""
        changed = edits.applied(self.company, changes, self.world.repository.files())
        # A look-alike may hold the fix already.
        changed = changed or {self.site.manifest: self.in_git(self.site.manifest)}
        return act(
            "git.commit", message=message, edits=[{"path": p, "new": new} for p, new in changed.items()]
        )

    def restart(self, service: Service | None = None) -> Step:
        return act("k8s.restart", object=(service or self.site).deployment)

    def repay(self) -> list[Step]:
        """Repairs: writes what is due into each order, and refunds what was paid beyond it."""
        due = self.app.amounts_due
        rewrite = f"UPDATE orders o SET amount_cents = due FROM ({due}) d WHERE d.id = o.id"
        return [
            repair("db.write", sql=f"{rewrite} AND amount_cents <> due"),
            Step(refund_to=due, purpose="compensation"),
        ]
