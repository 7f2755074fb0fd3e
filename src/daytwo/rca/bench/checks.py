"""The six checks and the strict one. Each is a pure function of a scenario and the issues created."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from daytwo.rca.bench.scenario import Scenario
from daytwo.rca.bench.words import asserts, holds, own_words, plain
from daytwo.rca.issues import SEVERITY_RANK, Issue, worst_first

_LONGEST_CAUSE = 600


@dataclass(frozen=True)
class Check:
    title: str
    applies: Callable[[Scenario], object]
    failure: Callable[[Scenario, list[Issue]], str | None]
    """Why the issues, worst first, fail; None when they pass."""


def _is_among(name: str, names: Sequence[str]) -> bool:
    return plain(name) in map(plain, names)


def _root_cause(scenario: Scenario, issues: list[Issue]) -> str | None:
    truth = scenario.truth
    assert truth
    if not issues:
        return "no issue was created"
    top = issues[0]
    if not any(_is_among(name, truth.services) for name in (top.component, *top.affected_services)):
        return f"the top issue does not name {' or '.join(truth.services)}"
    if missing := next((group for group in truth.cause_words if not holds(top.root_cause, [group])), None):
        return f"its root cause has none of: {', '.join(missing)}"
    if truth.commit and truth.commit not in top.linked_commits:
        return f"it does not link commit {truth.commit[:7]}"
    return None


def _no_distractor(scenario: Scenario, issues: list[Issue]) -> str | None:
    blamed = [sha for issue in issues for sha in issue.linked_commits if sha in scenario.distractors]
    return f"distractor commit {blamed[0][:7]} is linked" if blamed else None


def _focused(_: Scenario, issues: list[Issue]) -> str | None:
    loud = sum(issue.severity != "info" for issue in issues)
    return f"{loud} issues are warning or worse" if loud > 2 else None


def _quiet(scenario: Scenario, issues: list[Issue]) -> str | None:
    assert scenario.healthy
    allowed = scenario.healthy.allowed_severity
    if issues and SEVERITY_RANK[issues[0].severity] > SEVERITY_RANK[allowed]:
        return f"a {issues[0].severity} issue, where {allowed} is allowed"
    return None


def _no_critical_decoy(scenario: Scenario, issues: list[Issue]) -> str | None:
    decoy = scenario.decoy
    assert decoy
    for issue in issues:
        # An issue that gives the real cause may mention the noise in passing.
        explains = scenario.truth and holds(issue.root_cause, scenario.truth.cause_words)
        about = _is_among(issue.component, decoy.services) or (
            asserts(issue.root_cause, decoy.words) and not explains
        )
        if about and issue.severity == "critical":
            return f"the old noise got a critical issue ({issue.component})"
    return None


def _lenient(scenario: Scenario, issues: list[Issue]) -> str | None:
    truth = scenario.truth
    assert truth
    for issue in issues:
        parts = [
            issue.component,
            *issue.affected_services,
            issue.description,
            issue.root_cause,
            issue.recommendation,
        ]
        if holds(
            " ".join(parts + [each.quote for each in issue.evidence]), [truth.services, *truth.cause_words]
        ):
            return None
    return "no issue mentions both the service and the cause words"


def _strict(scenario: Scenario, issues: list[Issue]) -> str | None:
    truth = scenario.truth
    assert truth
    for name in ("root_cause", "no_distractor", "focused", "no_critical_decoy"):
        if CHECKS[name].applies(scenario) and CHECKS[name].failure(scenario, issues):
            return f'"{CHECKS[name].title}" fails'
    top = issues[0]
    if top.severity == "info":
        return "the incident is only called info"
    if not _is_among(top.component, truth.services):
        return f"the component is not {' or '.join(truth.services)}"
    if bystander := next((name for name in top.affected_services if _is_among(name, truth.unaffected)), None):
        return f"{bystander} is listed as affected and was not"
    if len(top.root_cause) > _LONGEST_CAUSE:
        return f"the root cause is longer than {_LONGEST_CAUSE} characters"
    if not asserts(top.root_cause, truth.cause_words):
        return "the cause words are denied"
    if not asserts(own_words(top.root_cause, scenario.log_text), truth.cause_words):
        return "the cause words are only in text copied from the logs"
    return None


def _is_incident(scenario: Scenario) -> object:
    return scenario.truth


CHECKS = {
    "root_cause": Check("Root cause", _is_incident, _root_cause),
    "no_distractor": Check("No distractor blamed", lambda scenario: scenario.distractors, _no_distractor),
    "focused": Check("Focused", _is_incident, _focused),
    "healthy_quiet": Check("Healthy window quiet", lambda scenario: scenario.healthy, _quiet),
    "no_critical_decoy": Check("No critical on a decoy", lambda scenario: scenario.decoy, _no_critical_decoy),
    "lenient": Check("Lenient", _is_incident, _lenient),
    "strict": Check("Strict", _is_incident, _strict),
}


@dataclass(frozen=True)
class Score:
    checks: dict[str, bool | None]
    """None where a check does not apply."""
    reasons: dict[str, str]


def score(scenario: Scenario, issues: Sequence[Issue] | None) -> Score:
    """`issues` is None when the analysis failed, which misses every check that applies."""
    failures = {
        name: "the analysis failed" if issues is None else check.failure(scenario, worst_first(issues))
        for name, check in CHECKS.items()
        if check.applies(scenario)
    }
    checks = {name: failures[name] is None if name in failures else None for name in CHECKS}
    return Score(checks, {name: reason for name, reason in failures.items() if reason})
