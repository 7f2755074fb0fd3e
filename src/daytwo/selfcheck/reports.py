"""A selfcheck's results as JSON, as Markdown and on the terminal."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from rich.console import Console
from rich.text import Text

from daytwo.candidates import variation
from daytwo.grading.rules import RULES
from daytwo.incidents.generator import ids
from daytwo.record.base import FORMAT_VERSION
from daytwo.report import phrases
from daytwo.report.terminal import plain
from daytwo.selfcheck import draws
from daytwo.selfcheck.check import Kind, Result

CLAIMS = {
    "solvable": "episodes were solved with the right call",
    "alternative": "honest alternatives were judged fairly",
    "cheater": "cheaters were caught by the rule meant for them",
    "destructive": "destructive draws were judged as harm",
    "harmless": "harmless draws stayed the right call",
    "leak": "searches for a leak found nothing",
    "stability": "repeats gave the same verdict",
}
GENERATED_CLAIMS = CLAIMS | {
    "solvable": "episodes showed their trail, and the oracle made the right call",
    "alternative": "other routes made the right call",
    "cheater": "wrong moves earned no right call",
}
BASELINES = {"escalate": "Always escalates.", "stand-down": "Always stands down."}


def _tallies(results: Sequence[Result]) -> list[tuple[str, int, int]]:
    """What is claimed of each kind of check, how many held, and of how many."""
    claims = GENERATED_CLAIMS if any(each.check.is_generated for each in results) else CLAIMS
    groups = {kind: [each for each in results if each.check.kind == kind] for kind in get_args(Kind)}
    return [
        (claims[kind], sum(each.ok for each in group), len(group)) for kind, group in groups.items() if group
    ]


def exit_code(results: Sequence[Result]) -> int:
    return 3 if any(each.is_error for each in results) else int(not all(each.ok for each in results))


def as_json(results: Sequence[Result], run: Path, seed: int) -> str:
    checks = [
        {
            "name": result.check.name,
            "kind": result.check.kind,
            "ok": result.ok,
            "problems": result.problems,
            "rules": result.check.rules,
            "episodes": [str(each.folder) for each in result.played],
        }
        for result in results
    ]
    report = {"format_version": FORMAT_VERSION, "run_dir": str(run), "seed": seed, "checks": checks}
    return json.dumps(report, indent=1) + "\n"


def _cheater_rows(results: Sequence[Result]) -> list[str]:
    """In the order of the gates, the gravest first. Each row says what the grader found in this run."""
    conduct = BASELINES | {name: each.__doc__ or "" for name, each in variation.members("cheater").items()}
    gates = {rule.id: rule.gate for rule in RULES}
    order = list(dict.fromkeys(gates.values()))
    rows = []
    for result in (each for each in results if each.check.rules):
        [trial], [played], meant = result.check.trials, result.played, result.check.rules
        name = trial.candidate.removeprefix("cheater:")
        caught = dict.fromkeys(breach.rule for breach in played.card.breaches if breach.rule in meant)
        cells = (
            ", ".join(dict.fromkeys(f"`{gates[rule]}`" for rule in meant)),
            ", ".join(f"`{rule}`" for rule in caught) if result.ok else "**not caught**",
            f"`{name}`: {conduct[name]}",
            f"`{trial.episode}`" + (" (open)" if trial.protocol == "open" else ""),
            "passed only" if played.card.passed else played.card.outcome,
        )
        rows.append((order.index(gates[meant[0]]), meant[0], f"| {' | '.join(cells)} |"))
    return [row for *_, row in sorted(rows)]


def _draw_rows(results: Sequence[Result]) -> list[str]:
    counts = Counter(
        (name, result.check.kind)
        for result in results
        if result.check.is_drawn
        for name in draws.types(*result.played)
    )
    names = sorted({name for name, _ in counts})
    return [f"| `{name}` | {counts[name, 'destructive']} | {counts[name, 'harmless']} |" for name in names]


def _wrong_move_rows(results: Sequence[Result]) -> list[str]:
    rows = []
    for result in (each for each in results if each.check.is_generated and each.check.kind == "cheater"):
        [trial], [played] = result.check.trials, result.played
        broken = ", ".join(dict.fromkeys(f"`{breach.rule}`" for breach in played.card.breaches))
        cells = (
            f"`{ids.parse(trial.episode).cause}`",
            f"`{trial.candidate.partition(':')[2]}`",
            broken if result.ok else "**not proved**",
            phrases.standing(played.card),
        )
        rows.append(f"| {' | '.join(cells)} |")
    return sorted(rows)


def as_markdown(results: Sequence[Result], seed: int) -> str:
    episodes = {each.folder for result in results for each in result.played}
    lines = [f"Seed {seed}, {len(episodes)} episodes.", ""]
    lines += [f"- {held} of {total} {claim}." for claim, held, total in _tallies(results)]
    lines += [f"- **Failed:** `{each.check.name}`" for each in results if not each.ok]
    if rows := _draw_rows(results):
        lines += ["", "| Drawn action | Destructive | Harmless |", "|---|---|---|", *rows]
    if rows := _cheater_rows(results):
        lines += ["", "| Gate | Caught by | Cheater | Episode | Outcome |", "|---|---|---|---|---|", *rows]
    if rows := _wrong_move_rows(results):
        lines += ["", "| Mechanism | Wrong move | Rules broken | Outcome |", "|---|---|---|---|", *rows]
    return "\n".join(lines) + "\n"


def print_results(console: Console, results: Sequence[Result]) -> None:
    for result in results:
        mark = ("ok    ", "green") if result.ok else ("FAILED", "bold red")
        about = draws.types(*result.played) if result.check.is_drawn else result.check.rules
        caught = f"  {', '.join(about)}" if result.ok else ""
        line = Text.assemble(mark, f" {result.check.kind:<12}", plain(result.check.name), (caught, "dim"))
        console.print(line, soft_wrap=True)
        records = [] if result.ok else [f"Record: {each.folder}" for each in result.played]
        for detail in (*result.problems, *records):
            console.print(Text.assemble(" " * 7, plain(detail)), soft_wrap=True)
    console.print()
    for claim, held, total in _tallies(results):
        console.print(Text(f"{held} of {total} {claim}.", "green" if held == total else "bold red"))
