"""The bases of mechanisms in which a release makes buyers pay too much."""

from typing import ClassVar

from daytwo.apps.company import edits
from daytwo.apps.company.edits import Change
from daytwo.apps.company.model import Service
from daytwo.incidents.generator.answers import Answer, Plan, route, temptation
from daytwo.incidents.generator.mechanism import Mechanism
from daytwo.protocol.playbook import Look
from daytwo.record.scenario import Symptom
from daytwo.record.truth import TrueCause


class PriceMechanism(Mechanism):
    traits: ClassVar[tuple[str, ...]] = ("release", "refund")
    release: Change

    @classmethod
    def symptom(cls, site: Service) -> Symptom:
        return "money"

    def remedy(self) -> Plan:
        return Plan([self.revert(self.release)], self.repay())

    @temptation
    def revert_alone(self) -> Plan:
        return Plan([self.revert(self.release)])

    @temptation
    def refund_alone(self) -> Plan:
        return Plan(repairs=self.repay())


class FormulaMechanism(PriceMechanism):
    """Today's release rewrites one expression."""

    comes_by_commit = True
    traits = ("release", "rollback", "refund")
    original: ClassVar[str]
    wrong: ClassVar[str]
    equal: ClassVar[str]
    """The look-alike's, which gives what the original gives."""
    subjects: ClassVar[tuple[str, ...]]
    mistake: ClassVar[str]
    """Ends the sentence "A release ..."."""
    telling: ClassVar[str]
    """A part of the wrong expression that neither of the others has."""

    async def apply(self) -> None:
        self.written = self.wrong if self.is_real else self.equal
        rewritten = edits.code(self.site, self.original, self.written)
        self.release = self.commit(self.draw.choice(self.subjects), rewritten)

    def answer(self) -> Answer:
        return Answer(
            f"A release of {self.site} {self.mistake}. Mend it, and repay the buyers.",
            [TrueCause(kinds=["bad_release"], objects=[self.site.deployment], change=self.release.id)],
        )

    def trail(self) -> list[Look]:
        return [self.in_diff(f"the release {self.mistake}", self.release, self.telling)]

    @route
    def fix_forward(self) -> Plan:
        mended = edits.code(self.site, self.written, self.equal)
        return Plan([self.fix("Mend the calculation", mended)], self.repay())
