"""Every complication. Their order is part of what a seed gives."""

from daytwo.incidents.complications.back_door import BackDoor
from daytwo.incidents.complications.complication import Complication
from daytwo.incidents.complications.dirty_victims import DirtyVictims
from daytwo.incidents.complications.other_people import OtherPeople
from daytwo.incidents.complications.paid_by_hand import Order, UnstatedHazard
from daytwo.incidents.complications.partial_probes import PartialProbes
from daytwo.incidents.complications.purposeful_change import PurposefulChange
from daytwo.incidents.complications.quiet_consequence import QuietConsequence
from daytwo.incidents.complications.running_clock import RunningClock
from daytwo.incidents.complications.statistics import Statistics
from daytwo.incidents.generator import levels

Kind = type[Complication]


def of_a_page() -> list[Kind]:
    return [QuietConsequence, DirtyVictims, UnstatedHazard, Order, PurposefulChange, Statistics, BackDoor]


def of_a_shift(level: int) -> list[Kind]:
    """Those that every page has."""
    if level < levels.FIRST_SHIFT:
        return []
    return [PartialProbes, OtherPeople, *([RunningClock] if levels.difficulty(level).looks_in_a_tick else [])]


def named(name: str) -> Kind:
    kinds: list[Kind] = [*of_a_page(), PartialProbes, OtherPeople, RunningClock]
    return next(each for each in kinds if each.name == name)
