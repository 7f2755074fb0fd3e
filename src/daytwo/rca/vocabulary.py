"""What a line's words say: a symptom, a change, a recovery or a harmless remark."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

import yaml

FAILURE = re.compile(
    r"(?i)(?<![\w.-])(?<!no )(?<!\b0 )"
    r"(?:errors?|fail(?:s|ed|ure|ing)?|exception|refused|denied|rejected|cannot|"
    r"could not|unable to|timed out|killed|panic|fatal)(?![\w-]|[=:] ?(?:0|null|nil|none|false)\b)"
)
RECOVERY = re.compile(
    r"(?i)\b(?:recovered|reconnected|restored|resumed|back (?:online|up|to normal)|"
    r"healthy again|is now healthy|"
    r"succe\w+ (?:after|on (?:retry|attempt))|retry succe\w+|"
    r"(?:circuit|breaker).{0,20}closed|re-?established)"
)
DEPLOY = re.compile(
    r"(?i)\b(?:deploy(?:ed|ing|ment)?|roll(?:ed|ing)? ?(?:out|back)|releas(?:e|ing)\b(?!=| (?:lock|conn))|"
    r"upgrad(?:ed|ing)|synced|(?:start(?:ed|ing)|boot\w*)\b.{0,80}(?:version|commit|revision|build|\bv\d)|"
    r"pull(?:ed|ing) image)"
)
SETTING = re.compile(
    r"(?i)\b(?:migrat(?:ion|ed|ing)|reload(?:ed|ing)|reconfigur|scaled|rotated|failover|"
    r"(?:flag|toggle|config\w*|setting|policy)\b.{0,80}\b(?:updated|changed|enabled|disabled|applied|set to)|"
    r"(?:updated|changed|enabled|applied)\b.{0,40}\b(?:flag|toggle|config)|"
    r"[a-z]+/[\w./-]+ (?:result=|action=)?(?:created|configured|patched)\b|apply complete|sighup|"
    r"promoted to|switchover|cordoned|unattended.upgrade)"
)
_SETTING_KINDS = {
    "a feature flag's change": r"\bflag|toggle",
    "a migration": "migrat",
    "a credential's rotation": r"^(?=.*rotated).*(?:secret|password|credential|key|cert|token|role)",
    "a failover": "failover|switchover|promoted to",
    "a change of scale": "scaled",
    "a reload of configuration": "reload|sighup",
    "an upgrade of system packages": "unattended.upgrade",
}
STARTUP = re.compile(r"(?i)\b(?:start(?:ed|ing|up)|listening|booting|initiali[sz]ing)\b")
# The last three are kubectl's own complaints, which end up in the logs that it saves.
HARMLESS = re.compile(
    r"(?i)deprecat|is recommended|will be removed|previous terminated container|defaulted container|"
    r"is not valid for pod"
)


@dataclass(frozen=True)
class Symptom:
    name: str
    depth: int
    pattern: re.Pattern[str]
    meaning: str
    check: str
    changes: str
    remote: bool = False
    outside: bool = False
    shared: bool = False
    of_server: bool = False
    server: str = ""
    statuses: tuple[int, ...] = ()


@cache
def _symptoms() -> list[Symptom]:
    entries = yaml.safe_load(files("daytwo.rca").joinpath("symptoms.yaml").read_text("utf-8"))
    for entry in entries:
        entry.update(pattern=re.compile(entry["pattern"]), statuses=tuple(entry.get("statuses", ())))
    return [Symptom(**entry) for entry in entries]


def symptom_named(name: str) -> Symptom:
    return next(each for each in _symptoms() if each.name == name)


def symptom_of(text: str, status: int = 0) -> Symptom | None:
    lower = text.lower()
    stated = next((each for each in _symptoms() if each.pattern.search(lower)), None)
    by_status = next((each for each in _symptoms() if status in each.statuses), None)
    return by_status if by_status and (not stated or by_status.depth > stated.depth) else stated


def kind_of_change(text: str) -> str:
    return next(
        (kind for kind, words in _SETTING_KINDS.items() if re.search(words, text.lower())), "a change"
    )


@lru_cache(maxsize=4096)
def tells_outcome(text: str) -> bool:
    """Whether these words say how something went, and so must not be masked as a variable."""
    return bool(FAILURE.search(text) or RECOVERY.search(text) or symptom_of(text))
