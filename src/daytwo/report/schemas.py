"""The JSON Schemas of our formats. `python -m daytwo.report.schemas schemas` writes them again."""

import json
import sys
from pathlib import Path

from pydantic import BaseModel

from daytwo.protocol.playbook import Playbook
from daytwo.record.entries import Entry
from daytwo.record.facts import Aftermath
from daytwo.record.header import EpisodeHeader, RunHeader
from daytwo.record.scenario import Scenario
from daytwo.record.scorecard import Scorecard
from daytwo.record.seal import Seal
from daytwo.record.state import States
from daytwo.record.truth import Truth
from daytwo.report.access import Access
from daytwo.report.comparison import Comparison
from daytwo.report.destinations import deliver
from daytwo.report.details import Turn
from daytwo.report.exports import Results
from daytwo.report.rca_formats import AnalysisReport, BenchReport

FORMATS: dict[str, type[BaseModel]] = {
    "run": RunHeader,
    "episode": EpisodeHeader,
    "ledger-entry": Entry,
    "truth": Truth,
    "scenario": Scenario,
    "playbook": Playbook,
    "state": States,
    "aftermath": Aftermath,
    "scorecard": Scorecard,
    "seal": Seal,
    "transcript-line": Turn,
    "results": Results,
    "comparison": Comparison,
    "access": Access,
    "rca-analysis": AnalysisReport,
    "rca-bench": BenchReport,
}


def schemas() -> dict[str, dict[str, object]]:
    """By file name."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {f"{name}.schema.json": dialect | model.model_json_schema() for name, model in FORMATS.items()}


if __name__ == "__main__":
    for file_name, schema in schemas().items():
        deliver(Path(sys.argv[1]) / file_name, json.dumps(schema, indent=1) + "\n")
