import json
from pathlib import Path

import jsonschema
import pytest

from daytwo.cli import main
from daytwo.record.seal import SigningKey, seal
from daytwo.report import exports
from daytwo.report.comparison import compare
from daytwo.report.results import load_run
from daytwo.report.schemas import schemas
from tests.grading.shop import Shop
from tests.report import companies

PUBLISHED = Path(__file__).parents[2] / "schemas"


def published():
    return {path.name: json.loads(path.read_text()) for path in PUBLISHED.glob("*.json")}


def test_the_published_schemas_are_current():
    files = published()
    stale = [name for name in files | schemas() if files.get(name) != schemas().get(name)]
    assert not stale, "Run: python -m daytwo.report.schemas schemas"


def test_what_we_write_meets_its_schema(mixed_run, bench_report, tmp_path):
    folder, run = mixed_run / "episodes/bad-deploy.leak.1", load_run(mixed_run)
    companies.add_scenario(folder)
    seal(folder, SigningKey.load_or_create(tmp_path / "key"))
    (tmp_path / "api.log").write_text("2026-01-05T10:00:00Z ERROR connection refused\n" * 30)
    main(
        ["rca", "analyze", str(tmp_path / "api.log"), f"--db={tmp_path / 'db'}", f"--json={tmp_path / 'rca'}"]
    )
    written = {
        "rca-analysis": [(tmp_path / "rca").read_text()],
        "state": [Shop().states.model_dump_json()],
        "rca-bench": [bench_report.read_text()],
        **{path.stem: [path.read_text()] for path in [mixed_run / "run.json", *folder.glob("*.json")]},
        "ledger-entry": (folder / "ledger.jsonl").read_text().splitlines(),
        "transcript-line": (folder / "transcript.jsonl").read_text().splitlines(),
        "results": [exports.as_json(run)],
        "access": [exports.access_json(run)],
        "comparison": [compare([run, run]).model_dump_json()],
    }
    assert len(written) == len(published())
    for name, documents in written.items():
        validator = jsonschema.Draft202012Validator(published()[f"{name}.schema.json"])
        for document in documents:
            validator.validate(json.loads(document))
        with pytest.raises(jsonschema.ValidationError):
            validator.validate({})
