"""The header of a plain-text line: its level, and in syslog its host and program."""

import re

from daytwo.rca.logs import levels, proxies, traces
from daytwo.rca.logs.record import LEVELS, SYSLOG_LEVELS, UNKNOWN, Record

_UPPER = "|".join(sorted((word for word in LEVELS if word.isupper() and len(word) > 2), reverse=True))
_FIRST_WORD = re.compile(r"[\s,:|\]\[<(-]*+([A-Za-z]{3,13}+)(?![\w=./-])( *[\]>):|]+|\t|  | -)?[\s:|-]*+")
_PLAIN_LEVELS = frozenset({"info", "debug", "warn", "warning", "error", "fatal"})
_NEARBY = re.compile(
    rf"(?<![^\s\[|:<(])(?:(?!LOG |FAIL |NOTE |ALERT )({_UPPER})(?![\w=.-]|/(?![A-Z]\w*(?:Process|Worker)))"
    rf"|(?<=\[)(?:\w+:)?([A-Za-z]{{4,11}}) *\]"
    r"|(?:level|severity)=\"?(\w+))"
)
_CHANNEL = re.compile(rf"\]? [\w-]+\.({_UPPER}): ")
_PHP = re.compile(r"PHP (?:message: PHP )?(Fatal error|Parse error|Warning|Notice|Deprecated): +")
_PHP_LEVELS = {"Fatal error": "fatal", "Parse error": "fatal", "Warning": "warning"}
_LOGCAT = re.compile(r" +\d+ +\d+ ([VDIWEF]) | ([VDIWEF])/")
_SYSLOG = re.compile(
    r" ([\w.:/@-]++) ([\w./@-]++(?: [A-Z]\w+){0,3})(?:\([\w.-]+\))?(\[\d+\])?(?: \(.*?\))?: "
)
_RFC_5424 = re.compile(r" (\S+) (\S+) (?:\d+|-) \S+ (?:- +|(?=\[))")
_PRIORITY = re.compile(r"<(\d{1,3})>(?:1 )?")
_ACCESS = re.compile(r'"(?:[A-Z]{3,7} [^"]*|-)" ([1-5]\d\d) ')
_HAPROXY = re.compile(r" (?:-?\d+/){4}\+?\d+ ([1-5]\d\d) ")
_LOAD_BALANCER = re.compile(r' (?:(?:-1|\d+\.\d+) ){3}([1-5]\d\d) (?:\d{3}|-) \d+ \d+ "')
_REDIS = re.compile(r"\d+:[MSCX] ")
_REDIS_LEVELS = {".": "debug", "-": "debug", "*": "notice", "#": "warning"}


def read_header(record: Record, before: str, after: str, syslog_time: bool = False) -> bool:
    """Fill in the record from the text around its timestamp. True when the line states a level or program."""
    record.message = after
    if before and _read_prefix(record, before):
        return True
    if "PHP " in after and _read_php(record):
        return True
    if _read_first_word(record):
        return True
    if channel := _CHANNEL.match(after):  # Monolog
        record.level, record.message = LEVELS[channel[1]], after[channel.end() :]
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
    if _read_access(record) or _read_nearby(record):
        return True
    record.message = f"{before.strip(' [')} {after.lstrip(' ]:|,')}".strip()
    return False


def _read_prefix(record: Record, before: str) -> bool:
    after = record.message
    if priority := _PRIORITY.fullmatch(before):
        _read_priority(record, SYSLOG_LEVELS[int(priority[1]) % 8])
    elif before in ("I", "W", "E", "F"):  # klog
        record.level, record.message = LEVELS[before], after.partition("] ")[2] or after
    elif _REDIS.fullmatch(before) and after[1:2] in _REDIS_LEVELS:
        record.level, record.message = _REDIS_LEVELS[after[1]], after[3:]
    elif len(word := before.strip(" \t[](),:|-")) > 1 and word in LEVELS:
        record.level, record.message = LEVELS[word], after.lstrip(" \t]:|,-")
    else:
        return False
    return True


def _read_priority(record: Record, priority: str) -> None:
    """The priority is often the same for all that a program prints, so a level in the message comes first."""
    program = _RFC_5424.match(record.message) or _SYSLOG.match(record.message)
    message = record.message[program.end() :] if program else record.message
    if program:
        _read_program(record, program)
    if record.level == UNKNOWN and traces.starts_trace(message):
        record.level = "error"
    if record.level == UNKNOWN or not (levels.is_stated(message) or levels.forwarded(priority, message)):
        record.level = levels.worse(record.level, priority)


def _read_php(record: Record) -> bool:
    """PHP's own level, which php-fpm and web servers pass on under one of theirs."""
    match = _PHP.search(record.message, 0, 300)
    if not match or _SYSLOG.match(record.message):
        return False
    record.level, record.message = _PHP_LEVELS.get(match[1], "notice"), record.message[match.end() :]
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
    if record.message.startswith("#011"):  # rsyslog's spelling of a tab
        record.message = "\t" + record.message[4:]
    if not (
        record.message.startswith(("{", "\t", "    ")) or _read_first_word(record) or _read_access(record)
    ):
        _read_nearby(record)


def _read_access(record: Record) -> bool:
    text = record.message
    if '"' not in text and "/" not in text:
        return False
    for spelling in (_ACCESS, _HAPROXY, _LOAD_BALANCER):
        if match := spelling.search(text, 0, 4000):
            record.status = int(match[1])
            record.level = "error" if record.status >= 500 else "info"
            break
    if proxies.explain_line(record) or match:
        record.message = record.message.lstrip("] ")
    return record.level != UNKNOWN
