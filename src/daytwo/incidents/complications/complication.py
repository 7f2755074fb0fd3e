"""The base of every complication: a part that makes a page harder, whichever mechanism raised it."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from daytwo.apps.company.model import Company
from daytwo.incidents.controls import Controls

if TYPE_CHECKING:
    from daytwo.incidents.generator.sites import Pair, Spot


class Complication(Controls):
    name: ClassVar[str]
    group: ClassVar[str] = ""
    has_twin: ClassVar[bool] = True
    is_choosy: ClassVar[bool] = False

    @classmethod
    def fits(cls, spot: Spot) -> bool:
        return True

    @classmethod
    def suits(cls, pair: Pair) -> bool:
        return all(map(cls.fits, pair))

    @classmethod
    def bars(cls, spot: Spot) -> bool:
        return False

    @classmethod
    def claims(cls, company: Company) -> set[str]:
        return set()
