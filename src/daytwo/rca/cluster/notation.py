"""How kubectl writes ages, quantities and selectors."""

import re

from daytwo.rca.cluster.objects import Moment

_SECONDS = {"y": 365 * 86400, "d": 86400, "h": 3600, "m": 60, "s": 1}
_FACTORS = {"": 1.0, "m": 1e-3} | {
    unit: float(base**power)
    for power, letter in enumerate("kMGTPE", 1)
    for unit, base in ((letter, 1000), (f"{letter.upper()}i", 1024))
}
AGE = r"(?:\d{1,6}[ydhms]){1,3}"


def seconds_in(age: str) -> float | None:
    if not re.fullmatch(AGE, age):
        return None
    return float(sum(int(number) * _SECONDS[unit] for number, unit in re.findall(r"(\d+)(\w)", age)))


def moment_of(age: str) -> Moment | None:
    seconds = seconds_in(age)
    return None if seconds is None else -seconds


def repeats_in(age: str) -> tuple[int, Moment | None, Moment | None]:
    """An event's count, first and last time, from `5s` or `5s (x3 over 2m)`."""
    last = moment_of(age.partition(" ")[0])
    repeated = re.search(rf"x(\d{{1,9}}) over ({AGE})", age)
    return (int(repeated[1]), moment_of(repeated[2]), last) if repeated else (1, last, last)


def quantity(text: str) -> float | None:
    match = re.fullmatch(r"(\d+(?:\.\d+)?)([a-zA-Z]{0,2})", text)
    return float(match[1]) * _FACTORS[match[2]] if match and match[2] in _FACTORS else None


def whole(text: str) -> int | None:
    """The number that a text begins with."""
    match = re.match(r"[0-9]{1,9}", text)
    return int(match[0]) if match else None


def labels_in(text: str) -> dict[str, str]:
    return dict(re.findall(r"(?<![\w./-])([\w./-]+)=([\w.-]*)", text))


def stated(text: str) -> str:
    """Empty for kubectl's ways to say that there is nothing."""
    return "" if text in ("<none>", "<unset>", "<unknown>", "<nil>", "None") else text
