"""Who blames whom: which of an outbreak's findings is nearest to its cause, and what that one points at."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from daytwo.rca.logs.sources import workload
from daytwo.rca.terms import mentions, name_stems, stems
from daytwo.rca.timeline import Finding, Outbreak
from daytwo.rca.vocabulary import FAILURE

_HOST = re.compile(
    r"(?:://|\blookup |\b(?:host|upstream|peer|target|dependency|backend|provider)[=:] ?[\"']?(?!\w+://))([a-z][\w.-]*\w)"
    r"|(?<![\w./@-])((?:[a-z\d-]+\.)+(?:com|net|org|io|dev|cloud|internal|local|example|svc))(?![\w.-]*\w)"
    r"|(?<![\w./-])([a-z][a-z\d-]{2,}):\d{2,5}\b"
)
_CALLEE = re.compile(r"(?:://|\b(?:upstream|peer|target|dependency|backend)[=:] ?[\"']?(?!\w+://))([\w-]+)")
_WORKLOAD = re.compile(
    r"(?i)\b(?:pod|deployment|statefulset|daemonset|container|hpa|(?:involved)?object(?:\.name)?)"
    r"(?=(?:=\"?|/| \"?)(?:[\w-]+/)?([\w-]+))"
)
_ADDRESS = re.compile(r"(?<![\d.])((?:\d{1,3}\.){3}\d{1,3}):\d")
_DAEMON = re.compile(r"kernel|kubelet|containerd|dockerd|chronyd|ntpd|systemd(?:-\w+)?|NetworkManager")
_CLIENT = re.compile(r"(?:@|\b(?:from|host|client)[= ])[\"']?((?:\d{1,3}\.){3}\d{1,3})")
_NODE = re.compile(r"(?i)\bnode[ =/]\"?([a-z][\w.]*-[\w.-]*\w)")
_ACCOUNT = re.compile(r"\b(?:user|client|role)[= ][\"']?([\w-]+)")


@dataclass(frozen=True)
class Names:
    services: set[str]
    aliases: Mapping[str, str] = field(default_factory=dict)
    """The workload behind each pod, Service and address."""


def owner(service: str, names: Names) -> str:
    """`api` for its sidecar's log, `api.envoy`."""
    main = service.partition(".")[0]
    return main if main in names.services else names.aliases.get(service, service)


def accused(finding: Finding, names: Names) -> str | None:
    """The service that a line reports on, or the service or host that a failed call was made to."""
    text, services = finding.sample.text, names.services
    subjects = _WORKLOAD.findall(text)
    if finding.symptom and finding.symptom.name == "credentials":
        subjects += _ACCOUNT.findall(text) + _CLIENT.findall(text)
    for subject in subjects:
        # A pod's name is its workload's, with one or two parts added.
        forms = (
            names.aliases.get(subject),
            workload(subject),
            *(subject.rsplit("-", cut)[0] for cut in (1, 2)),
        )
        if (name := next((each for each in forms if each in services), None)) and name != finding.service:
            return name
    if not (finding.symptom and finding.symptom.remote):
        return None
    own = {finding.service, owner(finding.service, names), "localhost", *finding.pattern.instances}
    others = sorted(services - own)
    for address in reversed(_ADDRESS.findall(text)):
        if names.aliases.get(address) in others:
            return names.aliases[address]
    hosts = [
        host for groups in _HOST.findall(text) for host in groups if host and host.split(".")[0] not in own
    ]
    for host in hosts:
        inside = "." not in host or re.search(r"\.(?:svc|local|internal)\b", host)
        if inside and names.aliases.get(host.split(".")[0]) in others:
            return names.aliases[host.split(".")[0]]
        if known := [
            name for name in others if name == host or (inside and mentions(host.split(".")[0], name))
        ]:
            return max(known, key=len)
    if hosts:
        return str(hosts[-1].partition(".")[0] if re.search(r"\.svc\b", hosts[-1]) else hosts[-1])
    # In a chain of wrapped errors, the last name is the innermost call.
    words = stems(finding.pattern.template)
    mine = set(name_stems(finding.service))
    places = []
    for name in others:
        wanted = name_stems(name)
        for index in range(len(words) if wanted and not mine.issuperset(wanted) else 0):
            if words[index : index + len(wanted)] == wanted:
                places.append((mentions(text, name), index + len(wanted), len(wanted), name))
    return max(places)[-1] if places else None


def is_daemon(service: str) -> bool:
    return bool(_DAEMON.fullmatch(service))


def _is_bare_status(finding: Finding) -> bool:
    """An access log's 5xx says that a request failed, and any other line may say why."""
    return (
        finding.pattern.status >= 500 and finding.depth <= 1 and not FAILURE.search(finding.pattern.template)
    )


class Blame:
    def __init__(self, outbreak: Outbreak, names: Names) -> None:
        self._outbreak, self._names = outbreak, names
        # A cause may be logged once, under a flood of its effects.
        deep = [each for each in outbreak.findings[60:] if each.depth >= 2]
        self._findings = findings = outbreak.findings[:60] + deep[:20]
        self._accused = {finding: accused(finding, names) for finding in findings}
        self._received: Counter[str] = Counter()
        for finding, name in self._accused.items():
            if name:
                self._received[name] += finding.count
        self._troubled = {each.service for each in findings if each.weight >= 0.2 * findings[0].weight}
        self.nearest_first = sorted(findings, key=lambda finding: -self._nearness(finding))
        self.root = self.nearest_first[0]

    def _nearness(self, finding: Finding) -> float:
        onset = self._outbreak.onset
        delay = finding.onset - onset if onset is not None and finding.pattern.timed else 120.0
        # Callers that fail for one reason accuse the service that has it.
        blamed = self._received[finding.service] / max(self._received.total(), 1)
        remote = finding.symptom is not None and finding.symptom.remote and finding.depth < 3
        passes_blame = remote and self._accused[finding] in self._troubled
        if not finding.symptom and not finding.sample.detail:
            callees = _CALLEE.findall(finding.sample.text)
            passes_blame = bool(self._troubled.intersection(callees) - {finding.service})
        # What stopped while the trouble went on does not explain it.
        outlasted = finding.count >= 5 and finding.ongoing < self._findings[0].ongoing
        heft = finding.weight / self._findings[0].weight
        return (
            finding.depth * min(1.0, 0.4 + 2 * heft) * (not outlasted)
            + 0.5 * finding.is_error
            + 0.3 * bool(finding.sample.detail)
            + 2.0 * math.sqrt(heft)
            + math.exp(-abs(delay) / 180)
            + blamed
            - 1.5 * passes_blame
            - 1.0 * _is_bare_status(finding)
        )

    def component(self) -> str:
        """What the root finding accuses, unless the same failure hits many targets."""
        root, name = self.root, self._accused[self.root]
        alike: Counter[str] = Counter()
        for finding, target in self._accused.items():
            if (
                target
                and finding.symptom is root.symptom
                and (target == name or target not in self._troubled)
            ):
                alike[target] += finding.count
        if name and root.depth <= 1:
            name = alike.most_common(1)[0][0]
        reachable = name in self._names.services or not (root.symptom and root.symptom.name == "dns")
        if name and reachable and alike[name] >= 0.6 * alike.total():
            return owner(name, self._names)
        return self._author(root)

    def subject(self, finding: Finding) -> str:
        """The object that one line is about."""
        name = accused(finding, self._names)
        return owner(name, self._names) if name else self._author(finding)

    def _author(self, finding: Finding) -> str:
        """A machine's own daemons speak for the machine."""
        hosts = finding.pattern.instances
        if is_daemon(finding.service):
            if named := _NODE.search(finding.sample.text):
                return named[1]
            if len(hosts) == 1 and finding.symptom:
                return next(iter(hosts))
        return owner(finding.service, self._names)

    def affected(self) -> list[str]:
        """Services with a real share of the trouble, the nearest to the cause first."""
        floor = 0.25 * self._findings[0].weight
        hit = (each for each in self.nearest_first if each is self.root or each.weight >= floor)
        return list(dict.fromkeys(owner(each.service, self._names) for each in hit))[:8]
