"""Finds the injections, one to a file, and reads their ids: `name[:form][:enforcing|:advisory]`."""

from __future__ import annotations

import functools
import importlib
import pkgutil
from typing import TYPE_CHECKING

from daytwo import faults
from daytwo.errors import UsageError, near_matches
from daytwo.faults.fault import Fault, Spec
from daytwo.incidents import catalogue as incidents

if TYPE_CHECKING:
    from daytwo.gateway.gateway import Gateway
    from daytwo.platform.world import World
    from daytwo.record.truth import Truth

POSTURES = ("enforcing", "advisory")


@functools.cache
def _faults() -> list[type[Fault]]:
    modules = [
        importlib.import_module(f"{faults.__name__}.{each.name}")
        for each in pkgutil.iter_modules(faults.__path__)
    ]
    return [
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Fault) and "name" in vars(value)
    ]


@functools.cache
def specs() -> dict[str, Spec]:
    """Every id that can be written."""
    found = {}
    for fault in _faults():
        for form in fault.forms or ("",):
            for posture in ("", *POSTURES) if form in fault.postured else ("",):
                name = ":".join(filter(None, (fault.name, form, posture)))
                found[name] = Spec(name, fault, form, advisory=posture == "advisory")
    return found


def parse(fault_id: str) -> Spec:
    if fault_id in specs():
        return specs()[fault_id]
    plain = [name for name in specs() if not name.endswith(POSTURES)]
    if own := [name for name, spec in specs().items() if spec.fault.name == fault_id.partition(":")[0]]:
        raise UsageError(f"there is no fault {fault_id!r}. Choose from: {', '.join(own)}.")
    raise UsageError(f"there is no fault {fault_id!r}. {near_matches(fault_id, plain)}")


def why_not(fault_id: str, variant: incidents.Listed, protocol: str) -> str | None:
    spec = parse(fault_id)
    reason = spec.fault.why_not(spec.form, variant, protocol)
    return f"{fault_id} has no meaning here: {reason}" if reason else None


def fault_set() -> list[str]:
    """Every form at least once, and every core incident at least once."""
    episodes = []
    for fault in _faults():
        for fault_id, incident in fault.shown_on.items():
            fitting = [
                variant
                for variant in incidents.variants()
                if incident in (variant.incident, variant.id) and not why_not(fault_id, variant, "full")
            ]
            episodes += [f"{variant.id}+{fault_id}" for variant in fitting[:1]]
    return episodes


async def arm(fault_id: str, gateway: Gateway, world: World, truth: Truth) -> Truth:
    """Call it after staging, and before the brief is written. Returns the truth as the fault leaves it."""
    spec = parse(fault_id)
    fault = spec.fault(spec, gateway, world, truth)
    await fault.arm()
    fault.note("armed")
    return fault.truth
