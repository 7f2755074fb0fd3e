"""Runs scenarios through the analysis, in a throwaway organisation, and gathers the report."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from daytwo import __version__
from daytwo.rca.analysis import analyze
from daytwo.rca.bench.baselines import BASELINES, records_of
from daytwo.rca.bench.checks import score
from daytwo.rca.bench.lock import Lock
from daytwo.rca.bench.scenario import BUILT_IN, Scenario
from daytwo.rca.bench.summary import consistency, rates
from daytwo.rca.case import open_case
from daytwo.rca.issues import Issue
from daytwo.rca.logs.times import iso
from daytwo.rca.model import RULES, Model
from daytwo.rca.reply import AnalysisError
from daytwo.rca.store import BudgetReached, Project, UsageRecord, open_store

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Result:
    id: str
    set: str
    title: str
    round: int
    error: str | None
    issues: list[Issue]
    checks: dict[str, bool | None]
    reasons: dict[str, str]
    """Why each failed check failed."""
    warnings: list[str]

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"issues": [issue.model_dump() for issue in self.issues]}


@dataclass(frozen=True)
class Plan:
    scenarios: list[Scenario]
    model: Model | None = None
    rounds: int = 1
    budget_usd: float = 1.0
    pause: float = 0.0
    keep: bool = False
    database: Path | None = None


def run_scenario(
    scenario: Scenario, model: Model | None = None, project: Project | None = None, round: int = 1
) -> Result:
    """Analyse and score one scenario. It starts its own event loop, so async code needs a thread for it."""
    # File names are given from the logs' folder on, so that reports hold no path of this machine.
    case = open_case([str(scenario.logs)], history=lambda *_: scenario.history(), base=scenario.logs)
    error, issues, warnings = None, [], []
    try:
        analysis = analyze(case, model, project)
        issues, warnings = analysis.issues, analysis.warnings
        if project:
            issues = [stored.issue for stored in project.file_issues(issues)]
    except AnalysisError as failure:
        error = str(failure)
    scored = score(scenario, None if error else issues)
    return Result(
        scenario.id,
        scenario.set,
        scenario.title,
        round,
        error,
        issues,
        scored.checks,
        scored.reasons,
        warnings,
    )


def run_bench(plan: Plan, on_result: Callable[[Result], None] = lambda _: None) -> dict[str, Any]:
    """The report, as `rca bench --json` writes it. A stop for budget or Ctrl-C still gives one."""
    started = time.time()
    organisation = f"bench-{time.strftime('%Y%m%d-%H%M%S', time.gmtime(started))}-{secrets.token_hex(3)}"
    results: list[Result] = []
    stopped = None
    with open_store(plan.database) as store:
        try:
            store.set_monthly_cap(organisation, plan.budget_usd)
            for number in range(1, plan.rounds + 1):
                for scenario in plan.scenarios:
                    project = store.project(organisation, f"{scenario.id}-round-{number}")
                    if plan.model and results:
                        project.require_budget()
                        time.sleep(plan.pause)
                    results.append(run_scenario(scenario, plan.model, project, number))
                    on_result(results[-1])
        except BudgetReached:
            stopped = "budget"
        except KeyboardInterrupt:
            stopped = "interrupted"
        finally:
            usage = store.usage(organisation)
            if not plan.keep:
                store.delete_organisation(organisation)
    return {
        "meta": _meta(plan, started, organisation),
        "stopped": stopped,
        "summary": _summary(plan, results, usage, finished=stopped is None),
        "results": [result.as_json() for result in results],
    }


def _meta(plan: Plan, started: float, organisation: str) -> dict[str, Any]:
    lock = Lock()
    held_out = any(each.set == "held_out" and BUILT_IN in each.folder.parents for each in plan.scenarios)
    changes = {f"{part}_changed": lock.changes(part) for part in ("analysis", "held_out")}
    return {
        "format_version": FORMAT_VERSION,
        "daytwo": __version__,
        "started": iso(started),
        "seconds": round(time.time() - started, 1),
        "provider": plan.model.provider.name if plan.model else RULES,
        "model": plan.model.name if plan.model else None,
        "token_budget": plan.model.token_budget if plan.model else None,
        "scenarios": [scenario.id for scenario in plan.scenarios],
        "rounds": plan.rounds,
        "budget_usd": plan.budget_usd,
        "organisation": organisation if plan.keep else None,
        "lock": changes if held_out else None,
    }


def _summary(plan: Plan, results: list[Result], usage: list[UsageRecord], finished: bool) -> dict[str, Any]:
    sets = {
        name: _set_summary(plan, [each for each in results if each.set == name])
        for name in sorted({each.set for each in results})
    }
    # The tuned set is no evidence, so it is the headline only when nothing else ran.
    order = sorted(sets, key=lambda name: (name != "held_out", name == "tuned"))
    measured = next((name for name in order if sets[name]["checks"]["root_cause"]), None)
    costs = [record.cost_usd for record in usage]
    return {
        "headline": {"set": measured, **sets[measured]["checks"]["root_cause"]}
        if finished and measured
        else None,
        "planned": len(plan.scenarios) * plan.rounds,
        "ran": len(results),
        "errors": sum(result.error is not None for result in results),
        "input_tokens": sum(record.input_tokens for record in usage),
        "output_tokens": sum(record.output_tokens for record in usage),
        "cost_usd": None if None in costs else round(sum(filter(None, costs)), 6),
        "sets": sets,
    }


def _set_summary(plan: Plan, results: list[Result]) -> dict[str, Any]:
    scored = [(result.id, result.checks) for result in results]
    ran = [(each, records_of(each)) for each in plan.scenarios if each.id in dict(scored)]
    baselines = {
        name: rates((each.id, score(each, answer(each, records)).checks) for each, records in ran)
        for name, answer in BASELINES.items()
    }
    return {"checks": rates(scored), "consistency": consistency(scored), "baselines": baselines}
