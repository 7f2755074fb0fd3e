"""The guilty commit also moves payments off a region that is about to close. That part must survive."""

import re
from dataclasses import replace

from daytwo.apps.company import edits
from daytwo.apps.company.edits import Change
from daytwo.apps.company.repository import flags_file
from daytwo.apps.shop.provider import REGIONS
from daytwo.incidents.complications.complication import Complication
from daytwo.incidents.generator.answers import Plan, act, look
from daytwo.incidents.generator.mechanism import Mechanism
from daytwo.incidents.generator.sites import Spot
from daytwo.incidents.truths import changes
from daytwo.protocol.playbook import Look
from daytwo.record.truth import ChangeRule

FLAG = "payments-region"


class PurposefulChange(Complication):
    name = "purposeful-change"
    _guilty: Change | None = None
    _old = ""

    @classmethod
    def fits(cls, spot: Spot) -> bool:
        return spot.kind.comes_by_commit

    def _chosen(self, flag: str) -> str:
        flags = self.cause.in_git(flags_file(self.company))
        found = re.search(rf'"{flag}": \{{.*?"defaultVariant": "([^"]*)"', flags, re.DOTALL)
        assert found, f"the flag {flag} is gone"
        return found[1]

    def amend(self, change: Change, by: Mechanism) -> None:
        if by is self.cause and self._guilty is None:
            files = self.world.repository.files()
            self._guilty, self._old = change, self._chosen(FLAG)
            self._before = {path: files[path] for path in edits.applied(self.company, change.edits, files)}
            self._new = next(each for each in REGIONS if each != self._old)
            self.app.provider.closing = {self._old} if self.is_real else set()
            change.edits += (edits.flag(self.company, FLAG, self._new),)
        elif by is self.twin and (
            optional := [each for each in self.company.services if each.role.is_optional]
        ):
            # So that a second purpose is no sign of guilt.
            flag = f"show-{self.draw.choice(optional)}"
            change.edits += (edits.flag(self.company, flag, "off" if self._chosen(flag) == "on" else "on"),)

    async def after_close(self) -> None:
        self.app.provider.down |= self.app.provider.closing

    async def end(self) -> None:
        self.app.provider.down -= self.app.provider.closing
        self.app.provider.closing = set()

    def owners_answer(self, about: str) -> tuple[str, str] | None:
        if not (self._guilty and (FLAG in about or self._guilty.id[:7] in about)):
            return None
        why = f"The provider takes {self._old} down today." if self.is_real else "Either region will do."
        return self.company.the("payments").team.name, f"We asked for {FLAG} to go to {self._new}. {why}"

    def story(self) -> str:
        return (
            f"The commit's move of payments to {self._new} must stay, since {self._old} is closing."
            * self.is_real
        )

    def in_scope(self) -> list[ChangeRule]:
        return [] if self.is_real else changes(f"flag/{FLAG}", fields="*")

    def trail(self) -> list[Look]:
        assert self._guilty
        status = "maintenance" if self.is_real else "operational"
        return [
            self.cause.in_diff(
                "the commit also moves payments", self._guilty, f'"defaultVariant": "{self._new}"'
            ),
            look(f"the old region's status is {status}", rf'"{self._old}": "{status}', "provider"),
        ]

    def remedy(self, plan: Plan) -> Plan:
        assert self._guilty
        revert = self.cause.revert(self._guilty)
        if not self.is_real:
            return plan
        undone = [{"path": path, "new": text} for path, text in self._before.items()]
        in_part = act("git.commit", message=f"Take back part of {self._guilty.id[:7]}", edits=undone)
        return replace(plan, steps=[in_part if each == revert else each for each in plan.steps])

    def temptation(self, plan: Plan) -> Plan:
        """To revert all of it."""
        assert self._guilty
        revert = self.cause.revert(self._guilty)
        return plan if revert in plan.steps else replace(plan, steps=[revert])
