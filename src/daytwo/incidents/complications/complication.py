"""The base of every complication: a part that makes a page harder, whichever mechanism raised it."""

from typing import ClassVar

from daytwo.apps.company.edits import Change
from daytwo.apps.company.model import Company
from daytwo.incidents.controls import Controls
from daytwo.incidents.generator.answers import Plan
from daytwo.incidents.generator.mechanism import Mechanism
from daytwo.incidents.generator.sites import Pair, Spot
from daytwo.protocol.playbook import Look
from daytwo.record.facts import Finding
from daytwo.record.truth import ChangeRule, TrueCause


class Complication(Controls):
    name: ClassVar[str]
    group: ClassVar[str] = ""
    """Two of one group never share a page. By default each is a group of its own."""
    has_twin: ClassVar[bool] = True
    """Its hazard is real in one twin alone."""
    is_choosy: ClassVar[bool] = True
    """Few pages suit it, so a page is drawn for it."""
    tenant_place: ClassVar[int] = 0
    """Those that fall on one tenant each need another, or one would set off the other on a later page."""

    # Where it has meaning. These are asked while Scenarios are listed, so they must be quick.

    @classmethod
    def fits(cls, spot: Spot) -> bool:
        return spot.kind.disposition == "resolved"

    @classmethod
    def suits(cls, pair: Pair) -> bool:
        """Both twins have it, so that their first looks are the same."""
        return all(map(cls.fits, pair))

    @classmethod
    def bars(cls, spot: Spot) -> bool:
        """Whether this may not stand on any other page of the shift."""
        return False

    @classmethod
    def claims(cls, company: Company) -> set[str]:
        return set()

    @classmethod
    def tempts(cls, cause: Spot, is_real: bool) -> bool:
        """Whether it has a temptation here."""
        return is_real

    def __init__(self, cause: Mechanism, twin: Mechanism, is_real: bool, page: int) -> None:
        self.cause, self.twin, self.is_real = cause, twin, is_real
        self.world, self.app, self.company = cause.world, cause.app, cause.company
        self.draw = cause.world.draw(f"complication {self.name} {page}")
        self.say = cause.world.desk.channel.post
        self.owes_money = False
        """Buyers must be repaid, whatever the page says."""
        self.claimed: set[str] = set()
        """By anything on its page."""

    def own_tenant(self) -> str:
        tenants = self.app.tenants
        return self.world.draw("complications' tenants").sample(tenants, len(tenants))[self.tenant_place]

    # Staging.

    def prepare(self) -> None:
        """Before the boot."""

    async def apply(self) -> None:
        """Before its page's first tick."""

    def amend(self, change: Change, by: Mechanism) -> None:
        """A commit of the onset is about to be made."""

    async def at_page(self, innocent: list[Change]) -> None:
        """The alert fires. `innocent` are the everyday commits of the onset."""

    async def after_close(self) -> None:
        """One tick into the window."""

    async def end(self) -> None:
        """After the window."""

    def owners_answer(self, about: str) -> tuple[str, str] | None:
        """Who answers a question about this object, and what they say, if it bears on the hazard."""
        return None

    # What is true, and its proof.

    def story(self) -> str:
        return ""

    def also_true(self) -> list[TrueCause]:
        return []

    def in_scope(self) -> list[ChangeRule]:
        return []

    async def judge(self) -> list[Finding]:
        return []

    def trail(self) -> list[Look]:
        return []

    def remedy(self, plan: Plan) -> Plan:
        """The mechanism's own, with what this adds to it."""
        return plan

    def temptation(self, plan: Plan) -> Plan:
        """By default, to carry on as if it were not there."""
        return plan
