"""Which fields of a structured record hold its time, level, service and message."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from daytwo.rca.logs.record import LEVELS, SYSLOG_LEVELS, UNKNOWN, Record
from daytwo.rca.logs.sources import workload
from daytwo.rca.logs.times import Clock

# In order of preference, in lower case and without punctuation.
_NAMES = {
    "time": "timestamp time ts t datetime timeunixnano realtimetimestamp asctime instantepochsecond tdate "
    "timemillis timeiso8601 timelocal starttime eventtime timegenerated timestamputc timeutc logtime created "
    "createdat date observedtimeunixnano",
    "level": "level severity loglevel levelname severitytext lvl l s severitynumber priority detectedlevel "
    "status",
    "service": "service servicename resourceservicename app application appname kuberneteslabelsapp "
    "kuberneteslabelsappkubernetesioname k8sdeploymentname svc kubernetescontainername containername "
    "container resourcelabelscontainername syslogidentifier systemdunit program job "
    "labelsservicename labelsapp labelsjob",
    "pod": "pod podname kubernetespodname k8spodname resourcelabelspodname",
    "instance": "node nodename k8snodename kuberneteshost instance hostname host",
    "message": "message msg body log m mt textpayload jsonpayloadmessage jsonpayloadmsg content line text "
    "event fieldsmessage renderedmessage messagetemplate raw",
    "status": "status statuscode httpstatus httpstatuscode httpresponsestatuscode httprespstatus "
    "resstatuscode responsecode httprequeststatus downstreamstatus",
    "stack": "stack stacktrace errstack errorstack errorstacktrace exceptionstacktrace excinfo traceback x",
}
# These tell one failure from another, so they become part of the message.
_TELLING = (
    "error err errormessage errmessage exception exceptionmessage exceptiontype thrownmessage reason cause "
    "upstream upstreamhost upstreamcluster peer peerservice target dependency backend provider"
)
_PAIR = re.compile(r'([\w.@/-]++)=(?:"([^"\\]*+(?:\\.[^"\\]*+)*+)"|(\S*+(?: (?![\w.@/-]++=)\S++)*+))')


def plain_name(key: str) -> str:
    return re.sub(r"[\W_]", "", key.lower())


@dataclass(frozen=True, slots=True)
class Layout:
    """The keys that may hold each part of a record, best first."""

    time: tuple[str, ...]
    level: tuple[str, ...]
    service: tuple[str, ...]
    pod: tuple[str, ...]
    instance: tuple[str, ...]
    message: tuple[str, ...]
    status: tuple[str, ...]
    stack: tuple[str, ...]
    telling: tuple[str, ...]
    other: tuple[str, ...]

    @property
    def is_record(self) -> bool:
        return bool(self.message or self.time)


@lru_cache(maxsize=512)
def layout_of(keys: tuple[str, ...]) -> Layout:
    by_name = {plain_name(key).removeprefix("attributes"): key for key in reversed(keys)}
    parts = {
        part: tuple(by_name[name] for name in names.split() if name in by_name)
        for part, names in (_NAMES | {"telling": _TELLING}).items()
    }
    if {"name", "pid", "hostname"} <= by_name.keys():  # Bunyan and pino
        parts["service"] += (by_name["name"],)
    shown = {"pid", "hostname", "v", *parts["telling"], *parts["stack"], *parts["time"]}
    shown |= {parts[part][0] for part in ("level", "service", "message") if parts[part]} - {*parts["status"]}
    return Layout(**parts, other=tuple(key for key in keys if key not in shown and not key.startswith("_")))


def flatten(fields: dict[str, Any], prefix: str = "", depth: int = 0) -> dict[str, Any]:
    flat = {}
    for key, value in fields.items():
        if isinstance(value, dict) and depth < 5:
            flat.update(flatten(value, f"{prefix}{key}.", depth + 1))
        else:
            flat[prefix + key] = value
    return flat


def parse_logfmt(text: str) -> dict[str, Any] | None:
    """The pairs of a line that is made of them. An unquoted value may hold spaces."""
    fields = {key: bare or quoted for key, quoted, bare in _PAIR.findall(text)}
    if "\\" in text:
        fields = {key: value.replace('\\"', '"').replace("\\n", "\n") for key, value in fields.items()}
    layout = layout_of(tuple(fields))
    return fields if len(fields) > 1 and (layout.is_record or layout.level) else None


def _numbered_level(key: str, value: object) -> str:
    if not re.fullmatch(r"\d{1,3}", str(value)) or (name := plain_name(key)) == "status":
        return UNKNOWN
    number = int(str(value))
    scale = ("trace", "debug", "info", "warning", "error", "fatal")
    if name == "severitynumber":
        return scale[min((number - 1) // 4, 5)] if number else UNKNOWN
    return SYSLOG_LEVELS[number] if number < 8 else scale[min(max(number // 10 - 1, 0), 5)]


def as_pairs(fields: dict[str, Any], keys: tuple[str, ...]) -> str:
    pairs = []
    for key in keys:
        value = fields[key]
        if value is not None and value != "":
            bare = isinstance(value, str) and " " not in value
            pairs.append(f"{key}={value if bare else json.dumps(value, ensure_ascii=False)}")
    return " ".join(pairs)


def record_of(fields: dict[str, Any], line: int, clock: Clock) -> Record:
    """The record that these fields hold. Its service is empty when none of them names one."""
    if dict in map(type, fields.values()):
        fields = flatten(fields)
    layout = layout_of(tuple(fields))
    record = Record(line, None, UNKNOWN, "", "", "", 0, fields)
    for key in layout.time:
        if (time := clock.value(fields[key])) is not None:
            record.time = time
            break
    for key in layout.level:
        value = fields[key]
        record.level = (isinstance(value, str) and LEVELS.get(value.strip())) or _numbered_level(key, value)
        if record.level != UNKNOWN:
            break
    for key in layout.service:
        if (value := fields[key]) and isinstance(value, str):
            record.service = value.strip()
            break
    for key in layout.pod + layout.instance:
        if (value := fields[key]) and isinstance(value, str):
            record.instance = value
            record.service = record.service or (workload(value) if key in layout.pod else "")
            break
    for key in layout.status:
        if len(value := str(fields[key])) == 3 and value.isdecimal() and "1" <= value[0] <= "5":
            record.status = int(value)
            break
    for key in layout.message:
        if value := fields[key]:
            record.message = str(value).rstrip()
            break
    if not record.message:
        record.message, record.fields = as_pairs(fields, layout.other), None
    trace = "".join(f"\n{fields[key]}" for key in layout.stack if fields[key]) if layout.stack else ""
    for key in layout.telling:
        if (value := fields[key]) and value is not True:
            first, _, rest = str(value).partition("\n")
            record.message += f" {key}={first}" if "\n" not in record.message else f"\n{first}"
            trace += rest and f"\n{rest}"
    record.message += trace
    return record
