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
_RUN = re.compile(r"-?#(?:[-.:,/_+ ]{0,3}#)*+(?:-[bcdfghj-np-tv-xz]{5}\b)?")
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
    r"|\b(?:GET|POST|PUT|PATCH|DELETE|HEAD) \S+ (?:-> |- )?|\| )([1-5]\d\d)(?![\w.,]\w| ?(?:ms|bytes|rows|items))\b"
)
_DURATION = re.compile(
    r"(?i)(?:duration|latency|took|elapsed|(?:request|response).?time|\brt)[_.]?(ms|s|us)?\w*+[\"=: ]{1,3}"
    r"(\d+(?:\.\d+)?) ?(ms|s|[uµn]s)?\b|(?<![\w.])(\d+(?:\.\d+)?) ?ms\b"
)
_MILLISECONDS = {"ms": 1.0, "s": 1000.0, "us": 1e-3, "µs": 1e-3, "ns": 1e-6}

_tells_outcome = lru_cache(maxsize=4096)(tells_outcome)


def _masked_value(pair: re.Match[str]) -> str:
    key, value = pair.groups()
    if value == MASK or _KEPT_KEYS.search(key) or _tells_outcome(value):
        return pair[0]
    if " " in value and value[0] != '"' and pair.end() == len(pair.string) and not _NAME.fullmatch(value):
        # At the end of a line, `pool=main is draining` is more likely a sentence than one long value.
        if pair.string.count("=") == 1:
            return f"{key}={MASK} {value.partition(' ')[2]}"
    return f"{key}={MASK}"


def template_of(message: str) -> str:
    text = _RUN.sub(MASK, _VARIABLE.sub(MASK, " ".join(message.split())))
    if "HTTP/" in text:
        text = _ACCESS_TAIL.sub(r"\1", text)
    return _VALUE.sub(_masked_value, _QUERY.sub("", text)) if "=" in text else text


def status_in(message: str) -> int:
    match = _STATUS.search(message)
    return int(match[1]) if match else 0


def milliseconds_in(text: str) -> float:
    """How long the line says that something took; 0 when it does not say."""
    match = _DURATION.search(text)
    if not match:
        return 0.0
    if match[4]:
        return float(match[4])
    unit = (match[3] or match[1] or ("s" if "." in match[2] else "ms")).lower()
    return float(match[2]) * _MILLISECONDS.get(unit, 1.0)
