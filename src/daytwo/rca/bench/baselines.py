"""Answers that take no thought. A score means something only beside theirs."""

import re
from collections import Counter

from daytwo.rca.bench.scenario import Scenario
from daytwo.rca.issues import Issue
from daytwo.rca.logs.reader import Window, read_logs
from daytwo.rca.logs.record import Record
from daytwo.rca.scene.reading import SceneReader


def records_of(scenario: Scenario) -> list[Record]:
    records: list[Record] = []
    read_logs(
        [str(scenario.logs)], Window(), lambda _, record: records.append(record), claim=SceneReader().claim
    )
    return records


def _loud(records: list[Record]) -> list[Record]:
    return [record for record in records if record.level in ("warning", "error", "fatal")]


def _loudest(records: list[Record]) -> list[str]:
    return [name for name, _ in Counter(record.service for record in _loud(records) or records).most_common()]


def always_quiet(scenario: Scenario, records: list[Record]) -> list[Issue]:
    return []


def blame_last_commit(scenario: Scenario, records: list[Record]) -> list[Issue]:
    """The newest commit, in its own words, pinned on the service with the most warnings and errors."""
    return [
        Issue(
            severity="critical",
            confidence=1,
            component=name,
            root_cause=commit.message,
            linked_commits=[commit.sha],
        )
        for commit in scenario.history().commits[:1]
        for name in _loudest(records)[:1]
    ]


def echo_logs(scenario: Scenario, records: list[Record]) -> list[Issue]:
    """One of each warning and error as the cause, with every service and every commit."""
    lines = {re.sub(r"\d", "", each.message): f"{each.message} {each.cause}" for each in _loud(records)}
    return [
        Issue(
            severity="critical",
            confidence=1,
            component=name,
            affected_services=sorted({record.service for record in records}),
            root_cause="\n".join(lines.values()),
            linked_commits=[commit.sha for commit in scenario.commits],
        )
        for name in _loudest(records)[:1]
    ]


BASELINES = {"always_quiet": always_quiet, "blame_last_commit": blame_last_commit, "echo_logs": echo_logs}
