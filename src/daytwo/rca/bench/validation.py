"""Whether a scenario's labels are sound. The logs are read, but nothing analyses them."""

from collections.abc import Iterator

from daytwo.rca.bench.baselines import BASELINES, records_of
from daytwo.rca.bench.checks import score
from daytwo.rca.bench.scenario import Scenario
from daytwo.rca.bench.words import plain
from daytwo.rca.logs.record import Record


def problems(scenario: Scenario) -> Iterator[str]:
    records = records_of(scenario)
    yield from _log_problems(scenario, records)
    deciding = "strict" if scenario.truth else "healthy_quiet"
    if len(scenario.answers.right) < (2 if scenario.truth else 1) or len(scenario.answers.wrong) < 2:
        yield "give at least two right answers (one for a healthy window) and two wrong ones"
    for number, answer in enumerate(scenario.answers.right, 1):
        for check, reason in score(scenario, [scenario.issue_of(answer)]).reasons.items():
            yield f"right answer {number} fails {check}: {reason}"
    for number, answer in enumerate(scenario.answers.wrong, 1):
        if score(scenario, [scenario.issue_of(answer)]).checks[deciding]:
            yield f"wrong answer {number} passes {deciding}"
    for name, baseline in BASELINES.items():
        if name != "blame_last_commit" and score(scenario, baseline(scenario, records)).checks["strict"]:
            yield f"the baseline {name} passes strict"


def _log_problems(scenario: Scenario, records: list[Record]) -> Iterator[str]:
    services = sorted({record.service for record in records})
    times = [record.time for record in records if record.time]
    if not times:
        yield "no log line has a time that can be read"
    truth = scenario.truth
    if truth:
        if not any(plain(name) in map(plain, services) for name in truth.services):
            yield f"none of truth.services is a service in the logs, which are: {', '.join(services)}"
        if not truth.unaffected:
            yield "truth.unaffected is empty, so a list of every service would pass"
        for name in truth.unaffected:
            if name not in services or name in truth.services:
                yield (
                    f"unaffected service {name} must be in the logs ({', '.join(services)}) "
                    f"and not a right one"
                )
    for commit in scenario.commits:
        if "\n+++ " not in commit.diff:
            yield f"the diff of {commit.sha[:7]} has no `--- a/PATH` and `+++ b/PATH` lines"
        if times and commit.time.timestamp() > max(times):
            yield f"commit {commit.sha[:7]} is later than the last log line"
