"""Which episodes `--set`, `--only` and `--fault` mean. Quick to import, for `daytwo list`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from daytwo.errors import UsageError, near_matches
from daytwo.incidents.catalogue import Listed, listed, variants
from daytwo.incidents.generator import levels
from daytwo.incidents.generator.ids import SET, ScenarioId, is_generated, pages_of
from daytwo.platform.host import isolation
from daytwo.runner.planning import generated
from daytwo.runner.planning.generated import Draw


@dataclass(frozen=True)
class Row:
    id: str
    set: str
    title: str


@dataclass(frozen=True)
class GeneratedRow(Row):
    tier: str
    services: int
    mechanisms: list[str]
    """Those that do harm, and not the look-alikes."""


def every_episode() -> list[Row]:
    from daytwo.faults import catalogue as faults

    rows = [Row(variant.id, variant.set, variant.title) for variant in variants()]
    titles = {row.id: row.title for row in rows}
    for name in faults.fault_set():
        if title := titles.get(name.partition("+")[0]):
            rows.append(Row(name, "faults", title))
    return rows


def _generated_row(name: ScenarioId, faults: str = "") -> GeneratedRow:
    from daytwo.incidents.generator import scenarios, shelf

    services, causes = len(scenarios.company_of(name.level, name.seed).services), [name.cause]
    if name.level >= levels.FIRST_SHIFT:
        causes = [each.mechanism for each in scenarios.scenario(name).causes]
    return GeneratedRow(f"{name}{faults}", SET, shelf.named(name.cause).title, name.tier, services, causes)


def asks_for_generated(sets: Sequence[str], only: Sequence[str]) -> bool:
    return SET in sets or any(map(is_generated, only))


def matching(sets: Sequence[str] = (), only: Sequence[str] = (), draw: Draw | None = None) -> list[Row]:
    """With no set named, a prefix is looked for in `core` first, then in the other sets."""
    rows = every_episode()
    known = {"all", "core", "faults", "extended", SET, *(row.set for row in rows)}
    for name in sets:
        if name not in known:
            raise UsageError(f"there is no set {name!r}. {near_matches(name, known)}")
    draw = (draw or Draw()).settled(sets)
    chosen = [row for row in rows if "all" in sets or row.set in (sets or ["core"])]
    mechanisms = [word for word in only if SET in sets and generated.is_mechanism(word)]
    prefixes = [word for word in only if word not in mechanisms]
    drawn: list[Row] = []
    if SET in sets and (mechanisms or not only or not all(map(is_generated, prefixes))):
        drawn += map(_generated_row, draw.episodes(mechanisms))
    if not only:
        return [*chosen, *drawn]
    places = [[*chosen, *drawn]] if sets else [chosen, [row for row in rows if row.set != "faults"], rows]
    found = [row for prefix in prefixes for row in _starting_with(prefix, places, rows, SET in sets)]
    return list({row.id: row for row in (*(drawn if mechanisms else ()), *found)}.values())


def _starting_with(prefix: str, places: list[list[Row]], rows: list[Row], draws: bool) -> list[Row]:
    variant, plus, faults = prefix.partition("+")
    if is_generated(variant):
        return [_generated_row(name, plus + faults) for name in generated.named_by(variant)]
    for place in places:
        if found := [row for row in place if row.id.startswith(prefix)]:
            return [row for row in found if plus and row.id == prefix] or found
    if plus and (plain := [row for row in rows if row.id == variant]):
        return [Row(prefix, "faults", plain[0].title)]
    if elsewhere := sorted({row.set for row in rows if row.id.startswith(prefix)}):
        raise UsageError(f"{prefix!r} is not in that set. Use --set {elsewhere[0]}, or leave --set out.")
    generated.explain_miss(prefix, draws)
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
    sets: Sequence[str] = (),
    only: Sequence[str] = (),
    faults: Sequence[str] = (),
    protocol: str = "full",
    draw: Draw | None = None,
) -> Selection:
    """Every fault is injected into every matching episode."""
    ids: dict[str, None] = {}
    left_out: dict[str, str] = {}
    for row in matching(sets, only, draw):
        base, *own = row.id.split("+")
        injected = list(dict.fromkeys([*own, *faults]))
        name = "+".join([base, *injected])
        reasons = [why for fault in injected if (why := _why_not(fault, listed(base), protocol))]
        if reasons:
            left_out[name] = reasons[0]
        else:
            ids[name] = None
    if not ids:
        why = "".join(f"\n  {name}: {reason}" for name, reason in list(left_out.items())[:6])
        raise UsageError(f"no episode is left to run.{why or ' `daytwo list` shows them all.'}")
    refuse_without_containers(ids)
    return Selection(list(ids), left_out)


def refuse_without_containers(ids: Iterable[str]) -> None:
    needy = next((variant.id for variant in map(listed, ids) if "containers" in variant.traits), None)
    if needy and (why := isolation.refusal()):
        raise UsageError(f"{needy} needs pods to be containers, and {why}.")


def _why_not(fault: str, variant: Listed, protocol: str) -> str | None:
    from daytwo.faults import catalogue as faults

    faults.parse(fault)
    if pages_of(variant.id) > 1:
        return f"{fault} has no meaning here: faults are for single pages. Use --tier easy or --tier medium."
    return faults.why_not(fault, variant, protocol)
