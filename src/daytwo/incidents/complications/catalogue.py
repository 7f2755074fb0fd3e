"""Every complication."""

from daytwo.incidents.complications.complication import Complication


def of_a_shift(level: int) -> list[type[Complication]]:
    return []


def of_a_page() -> list[type[Complication]]:
    return []
