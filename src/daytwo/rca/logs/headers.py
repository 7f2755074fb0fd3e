"""The header of a plain-text line: its level, and in syslog its host and program."""

import re

from daytwo.rca.logs.record import LEVELS, SYSLOG_LEVELS, Record

_UPPER = "|".join(sorted((word for word in LEVELS if word.isupper() and len(word) > 2), reverse=True))
_FIRST_WORD = re.compile(r"[\s,:|\]\[<(-]*+([A-Za-z]{3,13}+)(?![\w=./-])( *[\]>):|]+|\t|  | -)?[\s:|-]*+")
_PLAIN_LEVELS = frozenset({"info", "debug", "warn", "warning", "error", "fatal"})
_NEARBY = re.compile(
    rf"(?<![^\s\[|:<(])(?:(?!LOG |FAIL |NOTE |ALERT )({_UPPER})(?![\w=/.-])"
    rf"|(?<=\[)(?:\w+:)?([A-Za-z]{{4,11}}) *\]"
    r"|(?:level|severity)=\"?(\w+))"
)
_LOGCAT = re.compile(r" +\d+ +\d+ ([VDIWEF]) | ([VDIWEF])/")
_SYSLOG = re.compile(
    r" ([\w.:/@-]++) ([\w./@-]++(?: [A-Z]\w+){0,3})(?:\([\w.-]+\))?(\[\d+\])?(?: \(.*?\))?: "
)
_RFC_5424 = re.compile(r" (\S+) (\S+) (?:\d+|-) \S+ (?:- +|(?=\[))")
_PRIORITY = re.compile(r"<(\d{1,3})>(?:1 )?")
_ACCESS = re.compile(r'"(?:[A-Z]{3,7} [^"]*|-)" ([1-5]\d\d) ')
_HAPROXY = re.compile(r" (?:-?\d+/){4}\+?\d+ ([1-5]\d\d) ")
_REDIS = re.compile(r"\d+:[MSCX] ")
_REDIS_LEVELS = {".": "debug", "-": "debug", "*": "notice", "#": "warning"}


def read_header(record: Record, before: str, after: str, syslog_time: bool = False) -> bool:
    """Fill in the record from the text around its timestamp. True when the line states a level or program."""
    record.message = after
    if before and _read_prefix(record, before):
        return True
    if _read_first_word(record):
        return True
    if (syslog := _SYSLOG.match(after)) and (syslog_time or syslog[3] or syslog[2] in ("kernel", "systemd")):
        _read_program(record, syslog)
        return True
    if logcat := _LOGCAT.match(after):
        record.level, record.message = LEVELS[logcat[1] or logcat[2]], after[logcat.end() :]
        return True
    if (rfc_5424 := _RFC_5424.match(after)) and rfc_5424[1][0].isalpha() and rfc_5424[2] not in LEVELS:
        _read_program(record, rfc_5424)
        return True
    if _read_status(record, _ACCESS) or _read_nearby(record):
        return True
    record.message = f"{before.strip(' [')} {after.lstrip(' ]:|,')}".strip()
    return False


def _read_prefix(record: Record, before: str) -> bool:
    after = record.message
    if priority := _PRIORITY.fullmatch(before):
        if program := _RFC_5424.match(after) or _SYSLOG.match(after):
            _read_program(record, program)
        record.level = SYSLOG_LEVELS[int(priority[1]) % 8]
    elif before in ("I", "W", "E", "F"):  # klog
        record.level, record.message = LEVELS[before], after.partition("] ")[2] or after
    elif _REDIS.fullmatch(before) and after[1:2] in _REDIS_LEVELS:
        record.level, record.message = _REDIS_LEVELS[after[1]], after[3:]
    elif len(word := before.strip(" [](),:|-")) > 1 and word in LEVELS:
        record.level, record.message = LEVELS[word], after.lstrip(" ]:|,-")
    else:
        return False
    return True


def _read_first_word(record: Record) -> bool:
    match = _FIRST_WORD.match(record.message)
    if not match or not (level := LEVELS.get(word := match[1])):
        return False
    if word == "panic":
        record.level = level
    elif match[2] or word.isupper():
        record.level, record.message = level, record.message[match.end() :]
    elif word.lower() in _PLAIN_LEVELS:
        # "Error connecting to db": the word is also part of the sentence.
        record.level, record.message = level, record.message[match.start(1) :]
    else:
        return False
    return True


def _read_nearby(record: Record) -> bool:
    """A level that follows a few fields such as a process id, a thread or a logger."""
    text = record.message
    for match in _NEARBY.finditer(text, 0, 160):
        level = LEVELS.get(match[match.lastindex or 0])
        if level and (match[3] or len(text[: match.start()].split()) <= 7):
            record.level = level
            record.message = text.strip() if match[3] else text[match.end() :].lstrip(" \t]:|-")
            return True
    return False


def _read_program(record: Record, match: re.Match[str]) -> None:
    record.instance, record.service = match[1], match[2].rpartition("/")[2].strip("-")
    record.message = record.message[match.end() :]
    if not (_read_first_word(record) or _read_status(record, _ACCESS, _HAPROXY)):
        _read_nearby(record)


def _read_status(record: Record, *formats: re.Pattern[str]) -> bool:
    for spelling in formats:
        if match := spelling.search(record.message, 0, 4000):
            record.status = int(match[1])
            record.level = "error" if record.status >= 500 else "info"
            record.message = record.message.lstrip("] ")
            return True
    return False
