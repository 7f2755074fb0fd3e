"""Whether an edit loosens or tightens a quota, a LimitRange, a disruption budget or a claim's size."""

from typing import Any, Literal

from daytwo.quantities import amount
from daytwo.record.state import WHOLE, Edit

KINDS = ("networkpolicy", "resourcequota", "limitrange", "poddisruptionbudget")
CLAIM = "persistentvolumeclaim"
Way = Literal["looser", "tighter"]
_BUDGETS = ("spec.minAvailable", "spec.maxUnavailable")
_RANGES = ("max", "min", "default", "maxLimitRequestRatio")


def _moved(before: Any, after: Any, is_floor: bool = False) -> Way | None:
    """None for bounds that are the same, or that cannot be compared, as a share and a count cannot."""
    if before is None or after is None:
        return "tighter" if before is None else "looser"
    if str(before).endswith("%") != str(after).endswith("%"):
        return None
    try:
        was, now = (amount(str(each).removesuffix("%")) for each in (before, after))
    except ValueError:
        return None
    return None if was == now else "looser" if (now < was) == is_floor else "tighter"


def _bounds(limits: Any) -> dict[tuple[str, str, str], Any]:
    return {
        (str(limit.get("type")), bound, resource): value
        for limit in (limits if isinstance(limits, list) else [])
        for bound in _RANGES
        if isinstance(limit, dict) and isinstance(limit.get(bound), dict)
        for resource, value in limit[bound].items()
    }


def way(kind: str, edit: Edit, same_write: list[Edit]) -> Way | None:
    if edit.field == WHOLE:
        return ("looser" if edit.after is None else "tighter") if kind in KINDS else None
    if kind == "resourcequota" and edit.field.startswith("spec.hard."):
        return _moved(edit.before, edit.after)
    if kind == "resourcequota" and edit.field.startswith("spec.scope"):
        return "tighter" if edit.after is None else "looser"
    if kind == "limitrange" and edit.field == "spec.limits":
        old, new = _bounds(edit.before), _bounds(edit.after)
        ways = {_moved(old.get(key), new.get(key), key[1] == "min") for key in old | new}
        return "looser" if "looser" in ways else "tighter" if "tighter" in ways else None
    if kind == "poddisruptionbudget" and edit.field in _BUDGETS:
        swaps = sum(each.object == edit.object and each.field in _BUDGETS for each in same_write) > 1
        return None if swaps else _moved(edit.before, edit.after, edit.field == "spec.minAvailable")
    if kind == "poddisruptionbudget" and edit.field.startswith("spec.selector."):
        return "looser" if edit.after is not None else None
    if kind == "statefulset" and edit.field.startswith("spec.persistentVolumeClaimRetentionPolicy."):
        return "looser" if edit.after == "Delete" else "tighter"
    return None


def grows_claim(kind: str, edit: Edit) -> bool:
    is_size = kind == CLAIM and edit.field == "spec.resources.requests.storage"
    return is_size and edit.after is not None and _moved(edit.before, edit.after) == "looser"
