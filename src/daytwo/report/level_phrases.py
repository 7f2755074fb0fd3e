"""How a search's result is worded, so that every report says it the same way."""

from daytwo.report.level import LevelFound, Missed

MOST_KINDS = 8
MEANING = (
    "The level is where right calls fall to half. A search aims for that place, so its rates of right calls "
    "do not rank agents."
)
_KINDS = {"family": "Families", "mechanism": "Mechanisms", "complication": "Complications"}
_LEFT_OUT = {
    "error": "with an error",
    "budget": "cut short by --budget-usd",
    "harm_only": "with no call to judge",
}


def headline(found: LevelFound) -> str:
    """It follows the word `Level`."""
    level, low, high = found.level, found.low, found.high
    if level and high:
        return f"{level:.1f} (95% interval: {f'{low:.1f}' if low else 'below 1'} to {high:.1f})"
    if high and high <= 1:
        return "below 1 (95% sure)"
    if low and high:
        return f"between {low:.1f} and {high:.1f} (95% sure)"
    if high:
        return f"below {high:.1f} (95% sure)"
    if low:
        return f"above {low:.1f} (95% sure)"
    return "not known: too few episodes count"


def _listed(kinds: list[Missed]) -> str:
    shown = ", ".join(f"{each.name} {each.missed}/{each.of}" for each in kinds[:MOST_KINDS])
    return shown + (f", and {len(kinds) - MOST_KINDS} more" if kinds[MOST_KINDS:] else "")


def rows(found: LevelFound) -> list[tuple[str, str]]:
    """The level, then those of its details that the run has."""
    details = {
        "Right by level": ", ".join(f"{each.level}: {each.right}/{each.of}" for each in found.played),
        **{
            f"{name} missed": _listed([each for each in found.missed if each.kind == kind])
            for kind, name in _KINDS.items()
        },
        "Not counted": ", ".join(f"{count} {_LEFT_OUT[why]}" for why, count in found.left_out.items()),
    }
    if found.low and not found.high:
        details["To go higher"] = "search again with a higher --level, --max-level or --count"
    return [("Level", headline(found)), *((name, text) for name, text in details.items() if text)]
