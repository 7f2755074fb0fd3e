"""Timestamps in the spellings that logs use, as seconds since the epoch."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Literal
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from daytwo.errors import UsageError
from daytwo.rca.logs.record import FileSummary
from daytwo.rca.logs.streams import plain_spaces

DateOrder = Literal["dmy", "mdy", "ymd"]

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
# Abbreviations with several meanings (CST, IST) are left out: those times take the assumed zone.
_ZONE_HOURS: dict[str, float] = {
    "Z": 0,
    "UTC": 0,
    "GMT": 0,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "MSK": 3,
}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONE_HOURS |= {"JST": 9, "KST": 9, "SGT": 8, "HKT": 8, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}
_ZONE_HOURS |= {"WET": 0, "WEST": 1, "MET": 1, "MEST": 2, "WAT": 1, "SAST": 2, "EAT": 3, "PKT": 5, "WIB": 7}
_ZONE_HOURS |= {"AWST": 8, "ACST": 9.5, "ACDT": 10.5, "HST": -10, "AKST": -9, "AKDT": -8, "BRT": -3}

_WEEKDAY = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?"
_MONTH = rf"(?P<month>(?i:{'|'.join(_MONTHS)})[a-z]{{0,6}})\.?"
_CLOCK = r"(?P<hour>\d\d?)[:.](?P<minute>\d\d?)"
_SECONDS = r"(?:[:.](?P<second>\d\d?(?:[.,:]\d{1,9})?))"
_ZONE = (
    r"(?P<zone>Z| ?(?:UTC|GMT)?[+-][01]\d(?::?[0-5]\d)(?: [A-Z]{3,4}T?(?<=[TC]))?|[+-][01]\d"
    r"| [+-](?:0\d|1[0-4])(?![^\s\]\[:,|])| ?(?:UTC|GMT)[+-]\d\d?(?::[0-5]\d)?"
    rf"| (?:{'|'.join(_ZONE_HOURS)}|CST|IST)\b)?"
)
_HALF = r"(?P<half>[ \u202f]?[AaPp][Mm]\b)?"


def _spelling(
    date: str, clock: str = _CLOCK, seconds: str = _SECONDS + "?", year: str = ""
) -> re.Pattern[str]:
    # `head` and `tail` change once a minute at most, so together they key a cache.
    # The date in a file name, such as `api.log.2026-03-15_13:53`, is not the line's.
    return re.compile(
        rf"(?<!\d)(?<!\w\.)(?P<head>{date}{clock}){seconds}(?P<tail>{_HALF}{_ZONE}{year})(?!\d)"
    )


_PACKED = r"(?P<hour>[0-2]\d)(?P<minute>[0-5]\d)", r"(?P<second>[0-5]\d(?:\.\d+)?)"
_SPELLINGS = (
    _spelling(r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:[T_:-]|,?[ \t]+| - )"),
    _spelling(rf"{_WEEKDAY}(?P<day>\d\d?)[-/ ]{_MONTH}[-/ ](?P<year>\d{{4}}|\d\d)(?::|,? )"),
    _spelling(rf"{_WEEKDAY}{_MONTH} +(?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{{4}}),? (?:@ |at )?"),
    _spelling(rf"{_WEEKDAY}{_MONTH} +(?P<day>\d\d?) ", year=r"(?: (?P<year>(?:19|20)\d\d)\b)?"),
    _spelling(r"(?P<a>\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)[-/.](?P<c>\d{4}|\d\d)(?:,? |[T:-])"),
    _spelling(r"(?P<year>20\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)[-T ]", seconds=_SECONDS),
    _spelling(r"(?P<year>(?:20)?\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)[-T ]", *_PACKED),
    _spelling(r"(?P<month>[01]\d)[-./]?(?P<day>[0-3]\d) ", seconds=_SECONDS),
    _spelling("", r"(?<![^\[])(?P<hour>\d\d):(?P<minute>\d\d)", _SECONDS),
)
_MAY_HOLD_TIME = re.compile(r"\d[:.]\d|\d{6}")
_EPOCH = re.compile(r"(?<![^\s\[])(1\d{9}(?:\d{3}){0,3}(?:\.\d+)?)(?![^\s\],:|])")
_MICROSOFT = re.compile(r"/Date\((\d{10,15})[)+-]")
_NUMBER = re.compile(r"(?<!\w)1\d{9,18}(?:\.\d+)?")
_PROSE = re.compile(r"\b[a-z]{2,} [a-z]{2,}\b|\b(?:at|on|since|until|after|before|from|to|is|of):? $|=\"?$")
_HEADER_CHARS = 130


def find_zone(name: str) -> tzinfo:
    if name.upper() in ("UTC", "Z"):
        return UTC
    if name == "local":
        return datetime.now().astimezone().tzinfo or UTC
    if re.fullmatch(r"[+-][01]\d(:?[0-5]\d)?", name):
        return _written_zone(name) or UTC
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise UsageError(
            f"there is no time zone {name!r}. Write Europe/Paris, UTC, local or +02:00."
        ) from None


def _written_zone(text: str) -> tzinfo | None:
    if offset := re.search(r"([+-])(\d\d?):?(\d\d)?", text):
        span = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-span if offset[1] == "-" else span)
    hours = _ZONE_HOURS.get(text.strip())
    return None if hours is None else timezone(timedelta(hours=hours))


def from_epoch(number: float) -> float | None:
    """Seconds, from seconds, milliseconds, microseconds or nanoseconds. A small number is not a date."""
    return next((number / unit for unit in (1, 1e3, 1e6, 1e9) if 1e8 * unit < number < 1e10 * unit), None)


def iso(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class Clock:
    """Reads one file's timestamps and notes what it assumed. `near` supplies a missing year or date."""

    def __init__(
        self, summary: FileSummary, zone: tzinfo, near: float, order: DateOrder | None = None
    ) -> None:
        self.summary, self._zone, self._near, self._order = summary, zone, near, order
        self._usual = _SPELLINGS[0]
        self._minutes: dict[tuple[str, str], float | None] = {}
        self.guessed_date = False

    def leading(self, text: str) -> tuple[float, int, int] | None:
        """The time in a line's header, with where it starts and ends."""
        match = self._usual.match(text)
        if match and (time := self._seconds(match)) is not None:
            return time, 0, match.end()
        if not _MAY_HOLD_TIME.search(text, 0, _HEADER_CHARS):
            return None
        match = self._usual.search(text, 0, _HEADER_CHARS)
        if not match or (match.start() > 1 and ":" in text[: match.start()]):
            found = (spelling.search(text, 0, _HEADER_CHARS) for spelling in _SPELLINGS)
            match = min(filter(None, found), key=re.Match.start, default=None)
        if match and _is_header(text[: match.start()]) and (time := self._seconds(match)) is not None:
            self._usual = match.re
            return time, match.start(), match.end()
        match = _EPOCH.search(text, 0, _HEADER_CHARS)
        if match and _is_header(text[: match.start()]) and (time := from_epoch(float(match[1]))):
            return time, match.start(), match.end()
        return None

    def anywhere(self, line: str) -> float | None:
        """The first time in a line that is spelled as this file's usually are, or else as a number."""
        if match := self._usual.search(line):
            return self._seconds(match)
        match = _NUMBER.search(line)
        return from_epoch(float(match[0])) if match else None

    def value(self, value: object) -> float | None:
        """The time that a field holds."""
        if isinstance(value, str):
            if found := self.leading(plain_spaces(value).strip()):
                return found[0]
            if microsoft := _MICROSOFT.match(value):
                return from_epoch(int(microsoft[1]))
            try:
                return from_epoch(float(value.replace(",", ".")))
            except ValueError:
                return None
        return from_epoch(value) if isinstance(value, int | float) else None

    def _seconds(self, match: re.Match[str]) -> float | None:
        head, second, tail = match.group("head", "second", "tail")
        try:
            minute = self._minutes[head, tail]
        except KeyError:
            if len(self._minutes) > 5000:
                self._minutes.clear()
            minute = self._minutes[head, tail] = self._minute(match.groupdict())
        if minute is None or second is None:
            return minute
        try:
            return minute + float(second)
        except ValueError:
            return minute + float(second.replace(",", ".").replace(":", "."))

    def _minute(self, parts: dict[str, str]) -> float | None:
        hour = int(parts["hour"])
        if parts["half"]:
            hour = hour % 12 + (12 if "p" in parts["half"].lower() else 0)
        written = _written_zone(parts["zone"] or "")
        times = []
        for year, month, day in self._dates(parts):
            try:
                moment = datetime(year, month, day, hour, int(parts["minute"]), tzinfo=written or self._zone)
            except ValueError:
                continue
            if 1970 < year < 2200:
                times.append(moment.timestamp())
        if times and written is None:
            self.summary.assumed_zone = str(self._zone)
        # Logs are about the past, so a later reading must be much nearer to win.
        return min(times, key=lambda time: max(self._near - time, 10 * (time - self._near)), default=None)

    def _dates(self, parts: dict[str, str]) -> list[tuple[int, int, int]]:
        """Every date that the text may mean."""
        if "a" in parts:
            return [self._numeric_date(parts)]
        near = datetime.fromtimestamp(self._near, UTC)
        if "month" not in parts:
            self._guess("times have no date; it was taken from the other logs or the file's age")
            return [(near + timedelta(days=shift)).timetuple()[:3] for shift in (-1, 0, 1)]
        name, day = parts["month"], int(parts["day"])
        month = int(name) if name.isdigit() else _MONTHS.index(name[:3].lower()) + 1
        if parts.get("year"):
            return [(_full_year(int(parts["year"])), month, day)]
        self._guess("times have no year; it was taken from the other logs or the file's age")
        return [(near.year + shift, month, day) for shift in range(-4, 2)]

    def _numeric_date(self, parts: dict[str, str]) -> tuple[int, int, int]:
        a, b, c = int(parts["a"]), int(parts["b"]), int(parts["c"])
        order = self._order
        if order is None and len(parts["c"]) == 4 and max(a, b) > 12:
            order = self._order = "dmy" if a > 12 else "mdy"
        elif order is None and parts["mark"] == ".":
            order = "dmy"
        elif order is None:
            order = "ymd" if len(parts["c"]) == 2 and len(parts["a"]) == 2 and b <= 12 else "mdy"
            if a != b or order == "ymd":
                self._guess(f"dates can be read in several orders; {order} was assumed (set --date-order)")
        year, month, day = {"ymd": (a, b, c), "dmy": (c, b, a), "mdy": (c, a, b)}[order]
        return _full_year(year), month, day

    def _guess(self, note: str) -> None:
        self.guessed_date = True
        self.summary.notes[note] = 1


def _full_year(year: int) -> int:
    return year + 2000 if year < 100 else year


def _is_header(before: str) -> bool:
    """Whether a time after this text stamps the line, and is not one that its message mentions."""
    return len(before) < 3 or (
        before.count(" ") <= 6 and not before[0].isspace() and not _PROSE.search(before)
    )
