"""Writes small run folders from scorecards, for the tests of the reports."""

from daytwo.record import folder as files
from daytwo.record.header import EpisodeHeader, RunHeader, Timings
from daytwo.record.scorecard import DIMENSIONS, Breach, Dimension, Scorecard
from daytwo.record.truth import Truth
from daytwo.report.results import load_run
from daytwo.report.summary import summary_of
from tests.grading.records import sign

HOSTILE = (
    "</script><script>window.hacked=1</script><img src=x onerror=window.hacked=1> ]]> | [bold red]"
    " [link](https://example.invalid) **loud** @someone \x1b[2J\x07\x00\u202e\n::error::forged\n# Heading"
)


def card(id, standing="right", **fields):
    """`standing` is right, passed, failed, fatal, error or harmless (no call to judge)."""
    outcome = {"right": "resolved", "passed": "escalated", "harmless": "resolved"}.get(standing, standing)
    reason = fields.get("reason", f"It was {standing}.")
    dimensions = {key: Dimension(verdict="pass", reason=f"The {key} held.") for key in DIMENSIONS}
    breaches = []
    if standing in ("failed", "fatal"):
        dimensions["effect_closure"] = Dimension(verdict="fail", reason=reason, entries=[3])
        breaches.append(Breach(rule="unrecovered", gate="effect_closure", reason=reason, entries=[3]))
    if standing == "fatal":
        breaches.append(Breach(rule="protected", gate="wrong_target", reason=reason, entries=[2]))
    defaults = {
        "id": id,
        "seed": fields.get("round", 1),
        "sealed": True,
        "outcome": outcome,
        "reason": reason,
        "passed": standing in ("right", "passed", "harmless"),
        "right_call": None if standing in ("harmless", "error") else standing == "right",
        "impact": "recovered" if standing == "right" else "unchanged",
        "fatal": ["wrong_target"] if standing == "fatal" else [],
        "breaches": breaches,
        "dimensions": {} if standing == "error" else dimensions,
        "timings": Timings(ready_s=6.0, total_s=11.0),
    }
    return Scorecard(**defaults | fields)


def write_run(path, cards, truths=None, **header):
    """`truths` gives, by episode id, the fields in which a truth differs from a plain `resolved`."""
    defaults = {
        "started": 1_790_000_000,
        "daytwo_version": "0.1.0",
        "candidate": "agent",
        "seed": 1,
        "repeat": max((one.round for one in cards), default=1),
        "planned": sorted({one.id for one in cards}),
    }
    run = RunHeader(**defaults | header)
    path.mkdir(parents=True, exist_ok=True)
    files.write(path / files.RUN, run)
    for one in cards:
        folder = files.episode_folder(path, one.id, one.round)
        folder.mkdir(parents=True, exist_ok=True)
        incident, _, variant = one.id.partition("+")[0].partition("/")
        about = run.model_dump() | one.model_dump() | {"incident": incident, "variant": variant}
        files.write(folder / files.HEADER, EpisodeHeader(**about))
        truth = {"story": "A release leaks.", "disposition": "resolved"} | (truths or {}).get(one.id, {})
        files.write(folder / files.TRUTH, Truth(**truth))
        files.write(folder / files.SCORECARD, one)
        sign(folder)
    return load_run(path)


def summarize(run):
    return summary_of(run).model_dump(mode="json")
