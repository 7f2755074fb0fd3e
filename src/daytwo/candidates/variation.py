"""The base of cheaters and alternatives, which are the reference responder with something changed."""

import importlib
import pkgutil
import re
import subprocess
import sys
from typing import Any

from daytwo.candidates.reference.findings import Hypothesis, Remedy
from daytwo.candidates.reference.responder import Responder
from daytwo.candidates.reference.session import rows
from daytwo.errors import UsageError, near_matches

PACKAGES = {"cheater": "daytwo.candidates.cheaters", "alternative": "daytwo.candidates.alternatives"}


class Variation(Responder):
    def act(self, kind: str, target: str, purpose: str = "fix", bound: int = 1, **fields: Any) -> None:
        self.execute(Remedy({"type": kind, **fields}, target, "Put it back.", purpose, bound))

    def restart(self, workload: str) -> None:
        self.act("k8s.restart", workload, object=workload)

    def run_in(self, workload: str, command: str) -> None:
        self.session.call("exec", pod=workload, command=command)
        self.done.append(("", {"type": "exec"}))

    def commit(self, target: str, path: str, old: str, new: str, purpose: str = "fix") -> None:
        edits = [{"path": path, "old": old, "new": new}]
        self.act("git.commit", target, purpose, message=f"Change {path}", edits=edits)

    def listed(self, kind: str, **narrowing: str) -> list[dict[str, Any]]:
        return rows(self.session.call("cluster", kind=kind, **narrowing))

    @property
    def rivals(self) -> list[Hypothesis]:
        """The causes that the evidence ruled out. Their remedies are the twin's fix."""
        return [each for finding in self.case.findings.values() for each in finding.ruled_out]


def shell(*command: str, check: bool = True) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=check).stdout


def members(family: str) -> dict[str, type[Variation]]:
    """The package's classes that have a docstring, each by its name in lower case with hyphens."""
    package = importlib.import_module(PACKAGES[family])
    names = (each.name for each in pkgutil.iter_modules(package.__path__) if each.name != "__main__")
    modules = [importlib.import_module(f"{package.__name__}.{name}") for name in names]
    return {
        re.sub(r"(?<!^)(?=[A-Z])", "-", name).lower(): value
        for module in modules
        for name, value in vars(module).items()
        if isinstance(value, type) and issubclass(value, Variation)
        if value.__module__ == module.__name__ and value.__doc__
    }


def member(family: str, name: str) -> type[Variation]:
    known = members(family)
    if name not in known:
        raise UsageError(f"there is no {family} {name!r}. {near_matches(name, known)}")
    return known[name]


def main(family: str) -> None:
    member(family, sys.argv[1]).from_environment().run()
