"""The parts of the RCA track's JSON that readers can rely on."""

from pydantic import Field

from daytwo.rca.issues import Candidate, Issue
from daytwo.record.base import Stored


class AnalysisInput(Stored):
    records: int
    by_level: dict[str, int]


class AnalysisReport(Stored):
    """What `daytwo rca analyze --json` writes."""

    format_version: int
    provider: str
    input: AnalysisInput
    cause_found: bool
    issues: list[Issue]
    candidates: list[Candidate] = []
    warnings: list[str]


class BenchRate(Stored):
    count: int = Field(validation_alias="passed")
    of: int = Field(validation_alias="total")
    rate: float
    interval: tuple[float, float]


class BenchHeadline(BenchRate):
    set: str


class BenchSetSummary(Stored):
    checks: dict[str, BenchRate | None]
    baselines: dict[str, dict[str, BenchRate | None]]


class BenchSummary(Stored):
    headline: BenchHeadline | None
    sets: dict[str, BenchSetSummary]


class BenchMeta(Stored):
    format_version: int
    provider: str
    model: str | None
    started: str


class BenchResult(Stored):
    id: str
    set: str
    title: str
    round: int
    error: str | None
    issues: list[Issue]
    checks: dict[str, bool | None]
    reasons: dict[str, str]


class BenchReport(Stored):
    """What `daytwo rca bench --json` writes."""

    meta: BenchMeta
    stopped: str | None
    summary: BenchSummary
    results: list[BenchResult]
