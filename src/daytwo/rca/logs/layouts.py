"""Which fields of a structured record hold its time, level, service and message."""

import re
from dataclasses import dataclass
from functools import lru_cache

# In order of preference, in lower case and without punctuation.
_NAMES = {
    "time": "timestamp time ts t datetime timeunixnano realtimetimestamp asctime instantepochsecond tdate "
    "timemillis timeiso8601 timelocal starttime eventtime timegenerated timestamputc timeutc logtime created "
    "createdat date observedtimeunixnano timegeneratedutc timecreated messagetime timetimestamp datetimedate "
    "generatedat receivedat dt tsns edgestarttimestamp",
    "level": "level jsonpayloadlevel severity loglevel levelname severitytext errorseverity "
    "leveldisplayname levelstr lvl l s severitynumber severitylevel levelno levelvalue priority "
    "detectedlevel labelslevel status at",
    "service": "service servicename resourceservicename app application appname kuberneteslabelsapp "
    "kuberneteslabelsappkubernetesioname k8sdeploymentname svc kubernetescontainername containername "
    "container resourcelabelscontainername syslogidentifier systemdunit program job "
    "labelsservicename labelsapp labelsjob approlename cloudrolename containerappname providername "
    "resourcelabelsservicename resourcelabelsfunctionname resourcelabelsmoduleid entityname",
    "pod": "pod podname kubernetespodname k8spodname resourcelabelspodname",
    "instance": "node nodename k8snodename kuberneteshost instance hostname host approleinstance computer "
    "machinename",
    "group": "loggroup loggroupname",
    "message": "message msg body log m mt textpayload jsonpayloadmessage jsonpayloadmsg content line text "
    "event fieldsmessage renderedmessage messagetemplate raw logmessage logentry shortmessage outermessage "
    "resultdescription rendereddescription syslogmessage protopayloadstatusmessage",
    "status": "status statuscode httpstatus httpstatuscode httpresponsestatuscode httprespstatus "
    "resstatuscode responsecode httprequeststatus downstreamstatus scstatus resultcode edgeresponsestatus",
    "stack": "stack stacktrace errstack errorstack errorstacktrace exceptionstacktrace excinfo traceback x "
    "fullmessage jsonpayloadstacktrace",
    "flags": "responseflags",
    # These tell one failure from another, so they become part of the message.
    "telling": "error err errormessage errmessage exception exceptionmessage exceptiontype thrownmessage "
    "innermostmessage contextexceptionmessage jsonpayloaderror reason cause upstream upstreamhost "
    "upstreamcluster peer peerservice target dependency backend provider",
}
# A record with one of these was made by a collector, out of a line that a program printed.
_COLLECTORS = "priority facility textpayload logentry syslogmessage shortmessage raw line detectedlevel"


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
    group: tuple[str, ...]
    """CloudWatch's log group, whose last part names the service."""
    message: tuple[str, ...]
    status: tuple[str, ...]
    stack: tuple[str, ...]
    flags: tuple[str, ...]
    telling: tuple[str, ...]
    other: tuple[str, ...]
    collected: bool
    """Its level is a collector's default for the stream, such as error for all of stderr."""

    @property
    def is_record(self) -> bool:
        return bool(self.message or self.time)


@lru_cache(maxsize=512)
def layout_of(keys: tuple[str, ...]) -> Layout:
    by_name = {re.sub("^(?:attributes)+", "", plain_name(key)): key for key in reversed(keys)}
    parts = {
        part: tuple(by_name[name] for name in names.split() if name in by_name)
        for part, names in _NAMES.items()
    }
    if {"name", "pid", "hostname"} <= by_name.keys():  # Bunyan and pino
        parts["service"] += (by_name["name"],)
    if "@log" in keys:
        parts["group"] += ("@log",)
        parts["message"] = tuple(key for key in parts["message"] if key != "@log")
    shown = {"pid", "hostname", "v", *parts["telling"], *parts["stack"], *parts["time"]}
    shown |= {parts[part][0] for part in ("level", "service", "message") if parts[part]} - {*parts["status"]}
    other = tuple(key for key in keys if key not in shown and not key.startswith("_"))
    return Layout(**parts, other=other, collected=_is_collected(by_name, parts))


def _is_collected(by_name: dict[str, str], parts: dict[str, tuple[str, ...]]) -> bool:
    level, message = (plain_name(parts[part][0]) if parts[part] else "" for part in ("level", "message"))
    if message == "msg":
        return False
    named = {level, message, *by_name.keys() & {"facility"}} & {*_COLLECTORS.split(), "log"}
    return bool(
        named or level.endswith("status") or by_name.keys() & {"stream", "logtag", "logiostream", "logsource"}
    )
