"""How much a commit's change has to do with the trouble."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import PurePosixPath

from daytwo.rca import edits
from daytwo.rca.packages import implicated, innermost, is_manifest
from daytwo.rca.patch import Patch
from daytwo.rca.terms import mentions, name_stems, stems, terms
from daytwo.rca.timeline import Finding, Timeline
from daytwo.rca.vocabulary import SETTING, Symptom

_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)*")
_LONG_NUMBER = re.compile(r"(?<![\w.-])(?!19|20)\d{4,5}(?![\w-]|\.\d)")
_ADDRESS = re.compile(
    r"\b(?:\d{1,3}\.){3}\d{1,3}\b|\b(?:[a-z\d-]+\.){2,}(?:com|net|org|io|internal|local|svc)\b"
)
_CONFIG = re.compile(r"(?i)\.(?:ya?ml|conf|cfg|ini|toml|json|properties|hcl|vcl|j2|tmpl)$|(?:^|/)[^./]+$")
# A setting, and how a line says that it ran short. A larger pool may well exhaust the server behind it.
_RELIEFS = (
    ("pool", r"^(?!.*(?:too many|slots|max number)).*pool"),
    ("timeout|deadline", r"^(?!.*pool).*(?:timed? ?out|deadline)"),
    ("^memory$", "oom|memory limit"),
)
_APPLIED_SECONDS = 900


@dataclass(frozen=True)
class Trouble:
    """What a commit is compared with."""

    findings: list[Finding]
    clues: list[str]
    """What sources other than the logs show."""
    symptoms: list[Symptom]
    services: list[str]
    onset: float | None
    first_sign: float | None
    """The onset, or the earlier time at which a metric began to move."""

    @property
    def text(self) -> str:
        return "\n".join(
            [*(f"{each.sample.text}\n{each.sample.detail}" for each in self.findings), *self.clues]
        )


class Comparison:
    def __init__(self, timeline: Timeline, trouble: Trouble, patches: list[Patch]) -> None:
        self._text, self._symptoms = trouble.text, trouble.symptoms
        self._trouble = terms(re.sub(r"(?m)^(?:at |File ).*", "", self._text))
        usual = [each for each in timeline.findings if each.trend == "steady"][:500]
        self._usual = terms("\n".join(each.sample.text for each in usual))
        self._names = {" ".join(stems(name)) for name in timeline.lines_by_service}
        self._names |= {stem for name in timeline.lines_by_service for stem in name_stems(name)}
        self._usual_addresses = {name for each in usual for name in _ADDRESS.findall(each.sample.text)}
        self._root = trouble.findings[0].sample.text.lower() if trouble.findings else ""
        self._innermost = "\n".join(
            innermost(each.sample.text, each.sample.detail) for each in trouble.findings
        )
        first = trouble.findings[0].symptom if trouble.findings else None
        self._is_relayed = bool(
            first and (first.shared or (first.remote and (first.outside or first.depth < 2)))
        )
        self._services = trouble.services
        self._applied = [
            each
            for each in timeline.findings
            if each.kind == "change"
            and trouble.onset
            and -5 <= trouble.onset - each.onset <= _APPLIED_SECONDS
            and SETTING.search(each.sample.text)
        ]
        self._sharing = Counter(term for patch in patches for term in terms(patch.text))

    def relevance(self, patch: Patch) -> tuple[float, list[str]]:
        """From 0 up; 2 is enough to link a commit that shipped. With the reasons."""
        if not patch.text:
            return 0.0, ["it changes only documents, tests or CI"]
        if patch.only_rewords_logs and all(each.name != "disk" for each in self._symptoms):
            # It shares the errors' words because it wrote them, which is not to cause them.
            return self._frame(patch)[0] / 2, ["it changes only what is logged"]
        is_relief = self._is_relief(patch)
        bonds = [
            self._words(patch),
            self._frame(patch),
            *(() if is_relief else (self._kind(patch), self._setting(patch))),
            self._call(patch),
            self._package(patch),
            self._topic(patch),
            self._address(patch),
            self._application(patch),
        ]
        return sum(weight for weight, _ in bonds), [reason for weight, reason in bonds if weight >= 0.7]

    def _is_relief(self, patch: Patch) -> bool:
        """More of the very thing that ran short is an unlikely reason for it to run short."""
        names = edits.raised(patch.lines)
        return bool(names) and all(
            any(
                re.search(setting, name.lower()) and re.search(short, self._root)
                for setting, short in _RELIEFS
            )
            for name in names
        )

    def _words(self, patch: Patch) -> tuple[float, str]:
        own = terms(patch.text)
        weights = {
            term: (2.0 if " " in term else 0.7)
            * (0.3 if term in self._usual else 1)
            * (0.5 if term in patch.kept else 1)
            / self._sharing[term] ** 0.5
            for term in own
            if term in self._trouble and term not in self._names
        }
        # A port or a limit is as telling as a name.
        numbers = set(_LONG_NUMBER.findall("\n".join(patch.lines))) & set(_LONG_NUMBER.findall(self._text))
        own, weights = (
            own | {each: each for each in numbers},
            weights | dict.fromkeys(sorted(numbers)[:2], 1.0),
        )
        shared = [own[term] for term in sorted(weights, key=lambda term: -weights[term])[:3]]
        # A large change shares words with anything.
        weight = min(sum(weights.values()) / max(1.0, len(own) / 80) ** 0.5, 6.0)
        return weight, f"its change and the new errors share {', '.join(shared)}"

    def _frame(self, patch: Patch) -> tuple[float, str]:
        names = (PurePosixPath(path).name for path in patch.paths)
        framed = (name for name in names if re.search(rf"\b{re.escape(name)}(?::\d|\", line)", self._text))
        return next(((2.5, f"{name} is in the stack trace") for name in framed), (0.0, ""))

    def _kind(self, patch: Patch) -> tuple[float, str]:
        fits = [
            (
                min(len(set(re.findall(each.changes, patch.text.lower()))), 2)
                * min(max(each.depth, 1), 2)
                / 2,
                each.name,
            )
            for each in self._symptoms
            if each.changes
        ]
        weight, name = max(fits, default=(0.0, ""))
        return weight, f"it is the kind of change behind {name} trouble"

    def _setting(self, patch: Patch) -> tuple[float, str]:
        """A new value for a setting that the trouble is about, all the more if that value shows."""
        best = 0.0, ""
        for line, new_value in patch.retuned.items():
            words = terms(line).keys() & self._trouble.keys() - self._names
            numbers = set(_NUMBER.findall(new_value)) - {"0", "1"}
            showing = (each for each in self._text.split("\n") if words & terms(each).keys())
            if words and numbers and any(numbers & set(_NUMBER.findall(each)) for each in showing):
                return 2.5, f"the value that it sets, {min(numbers)}, is seen in the trouble"
            if words or self._fits(line):
                best = 1.0, "it gives a new value to a setting that bears on the trouble"
        return best

    def _call(self, patch: Patch) -> tuple[float, str]:
        for name in sorted(patch.dropped_calls):
            if len(terms(name).keys() & self._trouble.keys()) >= 2:
                return 1.0, f"it drops a call of {name}"
        return 0.0, ""

    def _package(self, patch: Patch) -> tuple[float, str]:
        if raising := implicated(patch.bumps, self._innermost):
            # A client library reports every fault of its server, whatever its version.
            weight = 1.0 if self._is_relayed else 3.5
            return weight, f"the failure arises in {raising[0].name}, whose version it changes"
        passed = implicated(patch.bumps, self._text)
        return (1.0, f"the failure passes through {passed[0].name}") if passed else (0.0, "")

    def _fitting_topics(self, patch: Patch) -> list[str]:
        names = {each.name for each in self._symptoms}
        return [phrase for phrase, topic in patch.topics.items() if names.intersection(topic.explains)]

    def _topic(self, patch: Patch) -> tuple[float, str]:
        fitting = self._fitting_topics(patch)
        # The words that tell a topic have often been counted already, as the kind of change.
        return (max(1.5 - self._kind(patch)[0] / 2, 0.5), f"it {fitting[0]}") if fitting else (0.0, "")

    def _address(self, patch: Patch) -> tuple[float, str]:
        old, new = (
            {name for line in patch.lines if line[0] == sign for name in _ADDRESS.findall(line)}
            for sign in "-+"
        )
        failing = (new - old - self._usual_addresses) & set(_ADDRESS.findall(self._text))
        return (2.5, "an address that it brings in is in the errors") if failing else (0.0, "")

    def _application(self, patch: Patch) -> tuple[float, str]:
        """Whether what it changes was reloaded or applied just before the onset."""
        for change in (each for each in self._applied if 0 <= each.onset - patch.time <= 86400):
            is_config = any(mentions(path, change.service) and _CONFIG.search(path) for path in patch.paths)
            named = terms(change.sample.text).keys() & terms(patch.text).keys() - self._names
            is_named = sum(self._sharing[term] == 1 for term in named) >= 3 and any(
                " " in each for each in named
            )
            if is_named or (is_config and change.service in self._services):
                place = f"{change.sample.file}:{change.sample.line}"
                return 2.0, f"what it changes was applied at {place}, just before the onset"
        return 0.0, ""

    def gist(self, patch: Patch) -> list[str]:
        """What kind of change it is, in plain words."""
        if bumps := implicated(patch.bumps, self._innermost) or implicated(patch.bumps, self._text):
            return [bumps[0].phrase]
        plain = [
            phrase for phrase, topic in patch.topics.items() if len(patch.lines) <= 30 and not topic.guess
        ]
        return self._fitting_topics(patch)[:1] or [each.phrase for each in patch.bumps[:3]] or plain[:1]

    def _fits(self, line: str) -> int:
        return sum(bool(each.changes and re.search(each.changes, line.lower())) for each in self._symptoms)

    def key_lines(self, patch: Patch) -> list[str]:
        """The one or two changed lines that have most to do with the trouble."""
        bonds = {
            line: self._fits(line) + len(terms(line).keys() & self._trouble.keys()) for line in patch.lines
        }
        for phrase in self._fitting_topics(patch)[:1]:
            if all(line[0] == "+" for line in bonds) and len(bonds) > 8:
                return []  # No one line of a new file stands for it.
            for line in bonds:
                bonds[line] += bool(re.search(patch.topics[phrase].lines, line[1:].lower()))
        best: list[str] = []
        if patch.bumps and all(map(is_manifest, patch.paths)):
            return best  # The gist says it all.
        for line in sorted(bonds, key=lambda line: (-bonds[line] - (line in patch.retuned), line[0] != "-")):
            is_new = edits.counterpart(line, patch.lines) not in best
            if len(best) < 2 and is_new and (bonds[line] or len(bonds) <= 4):
                best.append(line)
        return best
