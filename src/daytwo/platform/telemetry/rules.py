"""Evaluates the rules in world time. Prometheus reads them, but would evaluate them only by the wall."""

import asyncio
import contextlib
import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import promql_parser

from daytwo.platform.clock import MINUTE_S, Clock, timestamp
from daytwo.platform.telemetry.prometheus import Points, Prometheus, QueryError, Series
from daytwo.platform.telemetry.rule import Alert, Rule, Vector
from daytwo.platform.telemetry.timeline import SAMPLE_EVERY_S
from daytwo.platform.yaml_files import ManifestError, documents

NEVER = "100y"
MOST_SERIES = 100
"""From one rule in one minute. Rules that read each other could double them without end."""


@dataclass(frozen=True)
class Group:
    name: str
    interval_s: int
    limit: int
    rules: list[Rule]


def _put_off(document: Any) -> dict[str, int]:
    """Takes each group's interval out. One that is malformed stays, for Prometheus to refuse."""
    intervals = {}
    groups = document.get("groups") if isinstance(document, dict) else None
    for group in groups if isinstance(groups, list) else []:
        with contextlib.suppress(AttributeError, ValueError, OverflowError):
            written = str(group.get("interval") or "0")
            seconds = 0 if written in ("0", "0s") else promql_parser.parse_duration(written).total_seconds()
            intervals[str(group.get("name"))] = max(round(seconds or MINUTE_S), SAMPLE_EVERY_S)
            group["interval"] = NEVER
    return intervals


class Rules:
    def __init__(self, prometheus: Prometheus, file: Path, clock: Clock) -> None:
        self._prometheus, self._file, self._clock = prometheus, file, clock
        self._text = ""
        self._groups: list[Group] = []
        self._orphans: set[Series] = set()
        """The series of rules that are gone. They end with the next evaluation."""

    def alerts(self) -> list[Alert]:
        return [alert for group in self._groups for rule in group.rules for alert in rule.alerts.values()]

    def fixed_labels(self) -> list[dict[str, str]]:
        """For each alerting rule, the labels that all its alerts have."""
        written = (rule.written for group in self._groups for rule in group.rules)
        return [
            {key: text for key, text in (rule.get("labels") or {}).items() if "{{" not in text}
            | {"alertname": rule["name"]}
            for rule in written
            if rule["type"] == "alerting"
        ]

    def as_prometheus_has_them(self, kind: str = "") -> list[dict[str, Any]]:
        """`kind` is alert or record, or empty for both."""
        return [
            {
                "name": group.name,
                "file": self._file.name,
                "rules": [
                    r.as_prometheus_has_it() for r in group.rules if r.written["type"].startswith(kind)
                ],
                "interval": group.interval_s,
                "limit": group.limit,
                "evaluationTime": 0,
                "lastEvaluation": timestamp(self._clock.now),
            }
            for group in self._groups
        ]

    async def load(self, text: str) -> None:
        """Rules that Prometheus refuses leave the earlier ones in force. An alert outlives a reload."""
        if text == self._text:
            return
        self._text = text
        try:
            document = next(iter(documents(self._file.name, text)), {})
        except ManifestError:
            return
        intervals = _put_off(document)
        self._file.write_text(json.dumps(document, ensure_ascii=False), errors="replace")
        if await self._prometheus.reload():
            return
        earlier = defaultdict(list)
        for group in self._groups:
            for rule in group.rules:
                earlier[group.name, rule.written["name"], rule.written["type"]].append(rule)

        def renewed(group: str, written: dict[str, Any]) -> Rule:
            same = earlier[group, written["name"], written["type"]]
            rule = same.pop(0) if same else Rule(written)
            rule.written = written
            return rule

        self._groups = [
            Group(
                group["name"],
                intervals.get(group["name"], MINUTE_S),
                group.get("limit", 0),
                [renewed(group["name"], written) for written in group["rules"]],
            )
            for group in await self._prometheus.rule_groups()
        ]
        for gone in (rule for rules in earlier.values() for rule in rules):
            self._orphans |= gone.stored

    async def evaluate(self) -> None:
        """At each time in the last minute at which a group falls due, counted from the world's start."""
        clock = self._clock
        if self._orphans:
            await self._prometheus.write(
                {each: [(clock.minute_start * 1000 + 1, None)] for each in self._orphans}
            )
            self._orphans = set()
        for group in self._groups:
            first = (
                clock.minute_start + group.interval_s - (clock.minute_start - clock.origin) % group.interval_s
            )
            if not (times := range(first, clock.minute_end + 1, group.interval_s)):
                continue
            # A rule may read what an earlier one of its group has stored.
            if any(
                rule.written["type"] == "recording" or "ALERTS" in rule.written["query"]
                for rule in group.rules
            ):
                for rule in group.rules:
                    await self._evaluate(rule, times, group.limit)
            else:
                await asyncio.gather(*(self._evaluate(rule, times, group.limit) for rule in group.rules))

    async def _evaluate(self, rule: Rule, times: range, limit: int) -> None:
        try:
            found = await self._prometheus.query_range(rule.written["query"], times[0], times[-1], times.step)
        except QueryError as error:
            rule.error = str(error)
            return
        if len(found) > MOST_SERIES:
            rule.error = f"the query gives over {MOST_SERIES} series"
            return
        if rule.written["type"] == "recording" and self._prometheus.before_reading:
            # It may record under a name of the cluster's, whose earlier points would then come too late.
            await self._prometheus.before_reading([rule.written["name"]])
        samples: dict[Series, Points] = defaultdict(list)
        for at in times:
            vector: Vector = [(labels, values[at]) for labels, values in found if at in values]
            values = rule.evaluate(vector, at, limit)
            for labels in rule.stored | values.keys():
                samples[labels].append((at * 1000, values.get(labels)))
            rule.stored = set(values)
        if samples and (refusal := await self._prometheus.write(samples)):
            rule.error = refusal.strip()
