"""Python imports this at start, early enough to outrank an AIOpsLab checkout in the working folder."""

import sys
import types


def _offer(name: str, **members: object) -> None:
    module = sys.modules[name] = types.ModuleType(name)
    vars(module).update(members, __path__=[])
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, module)


def _install() -> None:
    from daytwo.candidates.adapters.aiopslab.orchestrator import (
        Orchestrator,
        ProblemRegistry,
        SubmissionStatus,
    )

    _offer("aiopslab")
    _offer("aiopslab.orchestrator", Orchestrator=Orchestrator)
    _offer("aiopslab.orchestrator.orchestrator", Orchestrator=Orchestrator)
    _offer("aiopslab.orchestrator.problems")
    _offer("aiopslab.orchestrator.problems.registry", ProblemRegistry=ProblemRegistry)
    _offer("aiopslab.utils")
    _offer("aiopslab.utils.status", SubmissionStatus=SubmissionStatus)


_install()
