"""The part of a model's digest that holds cluster state, metrics, traces, changes and alerts."""

from collections import Counter
from itertools import zip_longest

from daytwo.rca.case import Case
from daytwo.rca.causes.leads import Clue
from daytwo.rca.causes.metrics import shift_clue
from daytwo.rca.causes.ranking import Suspicion
from daytwo.rca.causes.traces import span_clue
from daytwo.rca.logs.times import iso
from daytwo.rca.wording import counted, estimate_tokens

_MOST_OF_A_KIND = 200


def scene_sections(case: Case, ranked: list[Suspicion], room: int) -> tuple[dict[Clue, str], str]:
    """The redacted text of each clue that fits, and the sections. The kinds take turns, so each is heard."""
    if not case.scene:
        return {}, ""
    sections = _sections(case, ranked)
    edges = "; ".join(f"{caller} > {', '.join(callees)}" for caller, callees in case.graph.edges())
    calls = [f"CALLS {case.quote(edges, room // 3)}", ""] if edges else []
    room -= estimate_tokens("\n".join([*sections, *calls])) + 2 * len(sections)
    sent: dict[Clue, str] = {}
    for turn in zip_longest(*(clues[:_MOST_OF_A_KIND] for clues in sections.values())):
        for clue in filter(None, turn):
            text = case.quote(clue.text)
            if (cost := estimate_tokens(_entry(clue, text)) + 1) <= room:
                room, sent[clue] = room - cost, text
    lines = []
    for heading, clues in sections.items():
        lines += [heading, *(_entry(clue, sent[clue]) for clue in clues if clue in sent), ""]
    return sent, "\n".join([*lines, *calls])


def _entry(clue: Clue, text: str) -> str:
    return f"{iso(clue.time)[5:] if clue.time else '-'} | {text}"


def _sections(case: Case, ranked: list[Suspicion]) -> dict[str, list[Clue]]:
    scene = case.scene
    links = (link for each in ranked for lead in each.leads for link in lead.chain)
    found = [link for link in links if isinstance(link, Clue)]

    def led_by(source: str, others: list[Clue]) -> list[Clue]:
        return list(dict.fromkeys([*(clue for clue in found if clue.source == source), *others]))

    onset = (ranked[0].lead.onset if ranked else None) or 0.0
    changes = [Clue("change", each.place, each.text, each.time) for each in scene.changes]
    alerts = [
        Clue("alert", each.place, f"{each.subject}: {each.text}", each.time)
        for each in scene.alerts
        if each.is_firing
    ]
    slowest = sorted(scene.spans, key=lambda span: -span.milliseconds)[:3]
    pods = Counter(pod.status or "unknown" for pod in scene.cluster.all("Pod"))
    statuses = case.quote(
        ", ".join(f"{count} {status}" for status, count in pods.most_common()) or "none shown"
    )
    sections = {
        f"CLUSTER (what is amiss; pods: {statuses})": (scene.cluster, led_by("cluster", [])),
        f"METRICS (those of {len(scene.series):,} series that shifted)": (
            scene.series,
            led_by("metric", [shift_clue(each) for each in case.shifts]),
        ),
        f"TRACES (the deepest failures and the slowest of {counted(len(scene.spans), 'span')})": (
            scene.spans,
            led_by("trace", [span_clue(each) for each in slowest]),
        ),
        "CHANGES": (changes, sorted(changes, key=lambda each: abs((each.time or 0) - onset))),
        "ALERTS (firing)": (scene.alerts, alerts),
    }
    return {heading: clues for heading, (given, clues) in sections.items() if given}
