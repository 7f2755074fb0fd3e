"""The RCA track: the analysis's prompt goes to Inspect's model, and its parser and checks score the reply."""

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageSystem, ChatMessageUser
from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, metric, scorer
from inspect_ai.solver import TaskState, generate

from daytwo.rca.bench import checks
from daytwo.rca.bench.scenario import Scenario, load_scenarios, select
from daytwo.rca.case import Case, open_case
from daytwo.rca.digest import Digest, build_digest
from daytwo.rca.model import HOSTED_BUDGET
from daytwo.rca.reply import AnalysisError, read_reply

Prepared = tuple[Scenario, Case, Digest]


@task
def rca(
    only: str | list[str] | None = None,
    sets: str | list[str] | None = None,
    token_budget: int = HOSTED_BUDGET,
) -> Task:
    """Written incidents with a known cause, one model call each. By default, the held-out set."""
    chosen = select(load_scenarios(), _many(sets or ([] if only else "held_out")), _many(only or []))
    prepared = {scenario.id: _prepare(scenario, token_budget) for scenario in chosen}
    samples = [
        Sample(
            id=name,
            input=[ChatMessageSystem(content=digest.instructions), ChatMessageUser(content=digest.text)],
            metadata={"set": scenario.set, "title": scenario.title},
        )
        for name, (scenario, _, digest) in prepared.items()
    ]
    return Task(dataset=samples, solver=generate(), scorer=rca_checks(token_budget))


def _many(names: str | list[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _prepare(scenario: Scenario, token_budget: int) -> Prepared:
    case = open_case([str(scenario.logs)], history=lambda *_: scenario.history(), base=scenario.logs)
    return scenario, case, build_digest(case, token_budget)


@metric
def pass_rates() -> Metric:
    """For each check, over the scenarios to which it applies."""

    def rates(scores: list[SampleScore]) -> dict[str, float]:
        values = [one.score.as_dict() for one in scores]
        applying = {name: [value[name] for value in values if name in value] for name in checks.CHECKS}
        return {
            name: sum(float(one or 0) for one in seen) / len(seen) for name, seen in applying.items() if seen
        }

    return rates


@scorer(metrics=[pass_rates()])
def rca_checks(token_budget: int) -> Scorer:
    """It builds the case again, so that `inspect score` works on a stored log."""
    scenarios = {scenario.id: scenario for scenario in load_scenarios()}

    async def score(state: TaskState, target: Target) -> Score:
        scenario, case, digest = _prepare(scenarios[str(state.sample_id)], token_budget)
        issues, failure = None, ""
        try:
            if state.output.empty or state.output.stop_reason not in ("stop", "unknown"):
                raise AnalysisError("the reply is empty, refused or cut short")
            issues, _ = read_reply(state.output.completion, case, digest)
        except AnalysisError as error:
            failure = str(error)
        scored = checks.score(scenario, issues)
        return Score(
            value={name: int(passed) for name, passed in scored.checks.items() if passed is not None},
            explanation=failure or "; ".join(f"{name}: {why}" for name, why in scored.reasons.items()),
            metadata={"issues": [issue.model_dump() for issue in issues or []], "error": failure or None},
        )

    return score
