"""Writes one object's series in the manner of kube-state-metrics."""

import re
from collections.abc import Iterable

from daytwo.platform.kube.refs import Object
from daytwo.platform.telemetry.cluster.snapshot import quantity
from daytwo.platform.telemetry.prometheus import Samples, series

TRUTHS = ("true", "false", "unknown")


def conditions(obj: Object) -> dict[str, Object]:
    return {each["type"]: each for each in obj.get("status", {}).get("conditions") or []}


def _unit(resource: str) -> str:
    in_bytes = resource.endswith(("memory", "storage")) or resource.startswith("hugepages-")
    return "core" if resource == "cpu" else "byte" if in_bytes else "integer"


class Subject:
    def __init__(self, samples: Samples, prefix: str, /, **labels: str) -> None:
        self._samples, self._prefix, self._labels = samples, prefix, labels

    @staticmethod
    def of(obj: Object, samples: Samples, label: str, prefix: str = "") -> "Subject":
        """`label` holds the object's name, and by default names its series."""
        named = {"namespace": obj["metadata"].get("namespace", ""), label: obj["metadata"]["name"]}
        return Subject(samples, prefix or f"kube_{label}_", **named)

    def part(self, prefix: str, /, **labels: str) -> "Subject":
        return Subject(self._samples, self._prefix + prefix, **self._labels, **labels)

    def add(self, name: str, value: float | None, /, **labels: str) -> None:
        if value is not None:
            self._samples[series(self._prefix + name, **self._labels, **labels)] = value

    def counts(self, holder: Object, **fields: str) -> None:
        """Each series' name with its field. Kubernetes leaves out a count of zero."""
        for name, field in fields.items():
            self.add(name, holder.get(field, 0))

    def one_of(self, name: str, label: str, choices: Iterable[str], actual: str, /, **labels: str) -> None:
        for choice in choices:
            self.add(name, choice.lower() == actual.lower(), **{label: choice}, **labels)

    def conditions(self, obj: Object) -> None:
        for kind, condition in conditions(obj).items():
            self.one_of("status_condition", "status", TRUTHS, condition["status"], condition=kind)

    def resources(self, name: str, amounts: Object | None, /, **labels: str) -> None:
        for resource, written in (amounts or {}).items():
            self.add(
                name, quantity(written), resource=re.sub(r"\W", "_", resource), unit=_unit(resource), **labels
            )

    def owners(self, obj: Object) -> None:
        for each in obj["metadata"].get("ownerReferences", []):
            controls = str(each.get("controller", False)).lower()
            self.add(
                "owner", 1, owner_kind=each["kind"], owner_name=each["name"], owner_is_controller=controls
            )
        if not obj["metadata"].get("ownerReferences"):
            self.add("owner", 1)
