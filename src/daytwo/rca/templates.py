"""A message with its variable parts masked, so that lines which say the same thing become equal."""

import re
from functools import lru_cache

from daytwo.rca.vocabulary import tells_outcome

MASK = "#"
_VARIABLE = re.compile(
    r"\b(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|[^\W\d]*+\d\w*+|[a-f]{7,}+\b|[\w.+-]{1,64}+@[\w.-]++"
    r"|(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?\b"
    r"|(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:r?uary|ch|il|e|y|ust|t?ember|ober)?\b)"
)
_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_THREE_DIGITS = re.compile(r"[1-5][0-9][0-9]")
_RUN = re.compile(r"-?#(?>(?:[-.:,/_+ ]{0,3}#)*)(?:-[bcdfghj-np-tv-xz]{5}\b)?")
_VALUE = re.compile(r'\b([\w.]++)=("[^"]*+"|[^\s=]++(?:(?: [^\s=]++){1,5}(?= [\w.]++=|$))?)')
_KEPT_KEYS = re.compile(
    r"(?i)err|exception|reason|cause|msg|message|upstream|peer|target|dependency|backend|provider|service|"
    r"host$|flag|result|state|status|outcome"
)
_NAME = re.compile(r"(?:[A-Z][\w.'-]* ?)+")
_QUERY = re.compile(r"\?[\w%.-]++=[^\s\"]*+")
_ACCESS_TAIL = re.compile(r'(HTTP/#" #).*')
_STATUS = re.compile(
    r'(?:HTTP/[\d.]+"? |\bHTTP |(?i:status)(?:.?[Cc]ode)?\W{1,3}|\b(?:returned|responded|with|got|code)[ =]'
    r"|\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) \S+ (?:-> |- )?|\| )"
    r"([1-5]\d\d)(?![\w.,]\w| ?(?:ms|bytes|rows|items))\b"
)
_DURATION_KEYS = (
    "duration",
    "latency",
    "took",
    "elapsed",
    "request_time",
    "response_time",
    "responsetime",
    " rt=",
)
_AFTER_KEY = re.compile(r'[_.]?(ms|s|us)?\w*+["=: ]{0,3}(\d+(?:\.\d+)?) ?(ms|s|[uµn]s)?\b')
_BEFORE_MS = re.compile(r"(?<![\w.])(\d+(?:\.\d+)?) ?$")
_MS = re.compile(r"ms\b(?<=[\d ]ms)")
_MILLISECONDS = {"ms": 1.0, "s": 1000.0, "us": 1e-3, "µs": 1e-3, "ns": 1e-6}


@lru_cache(maxsize=20_000)
def _masked_word(word: str) -> str:
    return _VARIABLE.sub(MASK, word)


def _masked_value(pair: re.Match[str]) -> str:
    key, value = pair.groups()
    if value == MASK or _KEPT_KEYS.search(key) or tells_outcome(value):
        return pair[0]
    # Alone in its line, `pool=main is draining` is more likely a sentence than one long value.
    if " " in value and value[0] != '"' and pair.string.count("=") == 1 and not _NAME.fullmatch(value):
        return f"{key}={MASK} {value.partition(' ')[2]}"
    return f"{key}={MASK}"


def template_of(message: str) -> str:
    words = message.encode("utf-8", "replace").translate(_ZEROS).decode().split()
    text = " ".join(map(_masked_word, words))
    if text.count(MASK) > 1 or "-" in text:
        text = _RUN.sub(MASK, text)
    if "HTTP/" in text:
        text = _ACCESS_TAIL.sub(r"\1", text)
    return _VALUE.sub(_masked_value, _QUERY.sub("", text)) if "=" in text else text


def status_in(message: str) -> int:
    match = _THREE_DIGITS.search(message) and _STATUS.search(message)
    return int(match[1]) if match else 0


def milliseconds_in(text: str) -> float:
    """How long the line says that something took; 0 when it does not say."""
    lower = text.lower()
    for key in _DURATION_KEYS:
        if key in lower and (match := _AFTER_KEY.match(lower, lower.index(key) + len(key))):
            unit = match[3] or match[1] or ("s" if "." in match[2] else "ms")
            return float(match[2]) * _MILLISECONDS[unit]
    unit_at = _MS.search(lower)
    number = unit_at and _BEFORE_MS.search(lower, max(unit_at.start() - 12, 0), unit_at.start())
    return float(number[1]) if number else 0.0
