"""Says in words what the changed lines of a diff do."""

import re
from collections.abc import Callable

_SETTING = re.compile(
    r"""^\s*(?:(?:const|var|let|final|static|private|public|export|set|ENV|-)\s+)*["']?([A-Za-z_][\w.\-/]*)["']?"""
    r"""\s*(?::=|==|[:=(]|\s)\s*["']?(.+?)["']?[,;)]*\s*$"""
)
_KEYWORDS = frozenset(["return", "if", "import", "from", "await", "raise", "throw", "defer", "case"])
_AMOUNT = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?)[\s*]*(?:time\.)?([A-Za-z%]*)")
_VERSION = re.compile(r"\d+\.\d+\.\d+|\bv\d+\.\d+")
_SCALES = {
    "": 1.0,
    "%": 1.0,
    "ms": 1e-3,
    "millisecond": 1e-3,
    "s": 1.0,
    "second": 1.0,
    "m": 60.0,
    "minute": 60.0,
}
_SCALES |= {"h": 3600.0, "hour": 3600.0, "d": 86400.0, "ki": 2.0**10, "mi": 2.0**20, "gi": 2.0**30}


def _setting(line: str) -> tuple[str, str] | None:
    found = _SETTING.match(line[1:300])
    is_plain = found and found[1] not in _KEYWORDS and not re.search(r"[({]", found[2])
    return (found[1], found[2]) if found and is_plain else None


def _amount(value: str) -> float | None:
    found = _AMOUNT.findall(re.sub(r"(?<=\d)_(?=\d)", "", value))
    return float(found[0][0]) * _SCALES.get(found[0][1].lower(), 1.0) if len(found) == 1 else None


def _verb(old: str, new: str) -> str:
    if _VERSION.search(old) and _VERSION.search(new):
        before, after = ([int(part) for part in re.findall(r"\d{1,9}", each)] for each in (old, new))
        return "upgrades" if after > before else "downgrades"
    was, now = _amount(old), _amount(new)
    if was is None or now is None or was == now:
        return "changes"
    return "raises" if now > was else "lowers"


def counterpart(line: str, lines: list[str]) -> str | None:
    """The line of the other sign that sets the same name."""
    own = _setting(line)
    others = (
        each
        for each in lines
        if each[0] != line[0] and (other := _setting(each)) and own and other[0] == own[0]
    )
    return min(others, key=lambda each: abs(lines.index(each) - lines.index(line)), default=None)


def retuned(lines: list[str]) -> dict[str, str]:
    """Each added line that gives a setting another value, with that value."""
    before = dict(filter(None, (_setting(line) for line in lines if line[0] == "-")))
    after = {line: found for line in lines if line[0] == "+" and (found := _setting(line))}
    return {line: value for line, (name, value) in after.items() if before.get(name, value) != value}


def raised(lines: list[str]) -> list[str]:
    """The names of the settings that are raised, if the lines do nothing else."""
    before, after = (
        dict(filter(None, (_setting(line) for line in lines if line[0] == sign))) for sign in "-+"
    )
    is_all = len(lines) == 2 * len(after) and before.keys() == after.keys()
    return (
        list(after) if is_all and all(_verb(before[name], after[name]) == "raises" for name in after) else []
    )


def describe(key_lines: list[str], lines: list[str], quote: Callable[[str], str]) -> list[str]:
    """A phrase for each of `key_lines`, among all changed `lines`. `quote` makes a line safe to show."""
    phrases = []
    for line in key_lines:
        if other := counterpart(line, lines):
            # A value is known to be secret only beside its name, so whole lines are redacted first.
            old, new = (_setting(f" {quote(each[1:])}") for each in sorted([line, other], reverse=True))
            if old and new and old[1] != new[1]:
                phrases.append(f"{_verb(old[1], new[1])} {new[0]} from {old[1]} to {new[1]}")
        else:
            phrases.append(f"{'adds' if line[0] == '+' else 'removes'} `{quote(line[1:].strip())}`")
    return list(dict.fromkeys(phrases))
