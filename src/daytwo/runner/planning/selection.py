"""Which episodes `--set`, `--only` and `--fault` mean. Quick to import, for `daytwo list`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from daytwo.errors import UsageError, near_matches
from daytwo.incidents.catalogue import Listed, listed, variants
from daytwo.incidents.generator.ids import SET, is_generated
from daytwo.platform.host import isolation


@dataclass(frozen=True)
class Row:
    id: str
    set: str
    title: str


def every_episode() -> list[Row]:
    from daytwo.faults import catalogue as faults

    rows = [Row(variant.id, variant.set, variant.title) for variant in variants()]
    titles = {row.id: row.title for row in rows}
    for name in faults.fault_set():
        if title := titles.get(name.partition("+")[0]):
            rows.append(Row(name, "faults", title))
    return rows


def matching(sets: Sequence[str] = (), only: Sequence[str] = ()) -> list[Row]:
    """With no set named, a prefix is looked for in `core` first, then in the other sets."""
    rows = every_episode()
    known = {"all", "core", "faults", "extended", *(row.set for row in rows)}
    for name in sets:
        if name not in known:
            raise UsageError(f"there is no set {name!r}. {near_matches(name, known)}")
    chosen = [row for row in rows if "all" in sets or row.set in (sets or ["core"])]
    if not only:
        return chosen
    places = [chosen] if sets else [chosen, [row for row in rows if row.set != "faults"], rows]
    found = {row.id: row for prefix in only for row in _starting_with(prefix, places, rows)}
    return list(found.values())


def _starting_with(prefix: str, places: list[list[Row]], rows: list[Row]) -> list[Row]:
    if is_generated(prefix):
        return [Row(prefix, SET, listed(prefix).title)]
    variant, plus, _ = prefix.partition("+")
    for place in places:
        if found := [row for row in place if row.id.startswith(prefix)]:
            return [row for row in found if plus and row.id == prefix] or found
    if plus and (plain := [row for row in rows if row.id == variant]):
        return [Row(prefix, "faults", plain[0].title)]
    if elsewhere := sorted({row.set for row in rows if row.id.startswith(prefix)}):
        raise UsageError(f"{prefix!r} is not in that set. Use --set {elsewhere[0]}, or leave --set out.")
    bases = {row.id for row in rows if "+" not in row.id}
    incidents = {name.partition("/")[0] for name in bases}
    offer = near_matches(variant, bases if variant.partition("/")[0] in incidents else incidents)
    raise UsageError(f"no episode starts with {prefix!r}. {offer} `daytwo list` shows them all.")


@dataclass(frozen=True)
class Selection:
    ids: list[str]
    left_out: dict[str, str]
    """Episodes for which a fault has no meaning, and why."""


def select(
    sets: Sequence[str] = (), only: Sequence[str] = (), faults: Sequence[str] = (), protocol: str = "full"
) -> Selection:
    """Every fault is injected into every matching episode."""
    ids: list[str] = []
    left_out: dict[str, str] = {}
    for row in matching(sets, only):
        base, *own = row.id.split("+")
        injected = list(dict.fromkeys([*own, *faults]))
        name = "+".join([base, *injected])
        reasons = [why for fault in injected if (why := _why_not(fault, listed(base), protocol))]
        if reasons:
            left_out[name] = reasons[0]
        elif name not in ids:
            ids.append(name)
    if not ids:
        why = "".join(f"\n  {name}: {reason}" for name, reason in list(left_out.items())[:6])
        raise UsageError(f"no episode is left to run.{why or ' `daytwo list` shows them all.'}")
    refuse_without_containers(ids)
    return Selection(ids, left_out)


def refuse_without_containers(ids: Iterable[str]) -> None:
    needy = [variant.id for variant in map(listed, ids) if "containers" in variant.traits]
    if needy and (why := isolation.refusal()):
        raise UsageError(f"{needy[0]} needs pods to be containers, and {why}.")


def _why_not(fault: str, variant: Listed, protocol: str) -> str | None:
    from daytwo.faults import catalogue as faults

    faults.parse(fault)
    return faults.why_not(fault, variant, protocol)
