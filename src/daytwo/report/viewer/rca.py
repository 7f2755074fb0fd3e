"""The JSON that the page shows for the RCA track: benchmark reports, and the issues in its database."""

import json
from pathlib import Path

from daytwo.errors import UsageError
from daytwo.rca.store import open_store
from daytwo.report.rca_formats import BenchReport
from daytwo.report.viewer.documents import Document


def bench_document(path: Path) -> Document:
    # These bring in the whole analysis, which a viewer of live runs should not wait for.
    from daytwo.rca.bench.checks import CHECKS
    from daytwo.rca.bench.report import statements

    try:
        stored = json.loads(path.read_bytes())
        report, said = BenchReport.model_validate(stored), statements(stored)
    except OSError as error:
        raise UsageError(f"{path} cannot be read: {error.strerror}.") from error
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise UsageError(
            f"{path} is no whole report from this version's `daytwo rca bench --json`. "
            "For a live run, give its folder."
        ) from error
    titles = {name: check.title for name, check in CHECKS.items()}
    return dict(report) | {"statements": said, "titles": titles}


def bench_line(key: str, path: Path) -> Document:
    document = bench_document(path)
    return {"key": key, "meta": document["meta"], "headline": document["summary"].headline}


def organisations(database: Path | None) -> list[Document]:
    if database is None:
        return []
    with open_store(database, create=False) as store:
        return [
            vars(each) | {"open_issues": len(store.issues(each.name, status="open"))}
            for each in store.organisations()
        ]


def organisation_document(database: Path | None, name: str) -> Document | None:
    organisation = next((each for each in organisations(database) if each["name"] == name), None)
    if organisation is None:
        return None
    with open_store(database, create=False) as store:
        return organisation | {"issues": store.issues(name)}
