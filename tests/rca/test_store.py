import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from daytwo.errors import UsageError
from daytwo.rca import store as store_module
from daytwo.rca.issues import Issue
from daytwo.rca.store import BudgetReached, open_store
from tests.rca.samples import POOL_ERROR, incident_rows, text_of, write


def listed(rca, *options):
    return [
        (each["id"], each["project"], each["times_seen"])
        for each in rca("issues", "--json", "-", *options).json["issues"]
    ]


def test_a_repeat_updates_the_open_issue_and_a_closed_one_stays_closed(rca, tmp_path):
    log = write(tmp_path, text_of(incident_rows()))
    assert "Opened issue 1" in rca("analyze", log, "--project", "shop").out
    write(tmp_path, text_of(incident_rows()[5:]).replace("ann@", "bob@"))
    assert "Updated issue 1" in rca("analyze", log, "--project", "shop").out
    rca("analyze", log, "--project", "x'; DROP TABLE issues;--")
    assert listed(rca) == [(1, "shop", 2), (2, "x'; DROP TABLE issues;--", 1)]
    assert rca("issues", "--close", 1).code == 0
    rca("analyze", log, "--project", "shop")
    assert listed(rca, "--project", "shop") == [(3, "shop", 1)]
    assert len(listed(rca, "--all")) == 3


def test_another_failure_of_the_same_service_is_another_issue(rca, tmp_path):
    text = text_of(incident_rows())
    for content in (text, text.replace(POOL_ERROR, "no space left on device")):
        rca("analyze", write(tmp_path, content), "--project", "shop")
    assert listed(rca) == [(1, "shop", 1), (2, "shop", 1)]


def test_listing_makes_no_database(rca, tmp_path):
    assert "No issues" in rca("issues").out
    assert not (tmp_path / "data").exists()


def test_the_cap_is_for_one_organisation_and_one_month(monkeypatch):
    with open_store() as store:
        store.set_monthly_cap("a", 1.0)
        project = store.project("a", "p")
        store.project("b", "p").record_usage("openai", "m", 1, 1, 5.0)
        project.require_budget()
        store.project("a", "other").record_usage("openai", "m", 1, 1, 1.0)
        with pytest.raises(BudgetReached):
            project.require_budget()
        monkeypatch.setattr(store_module, "_now", lambda: "2999-01-01T00:00:00Z")
        project.require_budget()


def test_deleting_an_organisation_deletes_all_that_is_its_own():
    with open_store() as store:
        for name in ("a", "b"):
            project = store.project(name, "p")
            project.record_usage("openai", "m", 1, 1, None)
            project.file_issues([Issue(severity="info", confidence=1, component="api", root_cause="x")])
        store.delete_organisation("a")
    with closing(sqlite3.connect(store.path)) as db:
        tables = ("organisations", "projects", "issues", "usage_records")
        assert [db.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in tables] == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("ours", "change", "said"),
    [(True, "PRAGMA user_version = 99", "newer daytwo"), (False, "CREATE TABLE t (x)", "another program")],
)
def test_a_database_that_is_not_ours_to_change_is_left_alone(tmp_path, ours, change, said):
    path = tmp_path / "other.db"
    if ours:
        with open_store(path):
            pass
    with closing(sqlite3.connect(path)) as db:
        db.execute(change)
    before = path.read_bytes()
    with pytest.raises(UsageError, match=said), open_store(path):
        pass
    assert path.read_bytes() == before


def test_a_database_of_the_first_release_opens_whole(tmp_path):
    path = tmp_path / "old.db"
    with closing(sqlite3.connect(path)) as db:
        db.executescript(Path(__file__).with_name("database-format-1.sql").read_text())
    with open_store(path, create=False) as store:
        [organisation], [stored], [usage] = store.organisations(), store.issues(), store.usage()
    assert (organisation.name, organisation.projects, organisation.monthly_cap_usd) == (
        "default",
        ["shop"],
        5,
    )
    assert (stored.times_seen, stored.issue.component, len(stored.issue.evidence)) == (2, "postgres", 4)
    assert (usage.input_tokens, usage.output_tokens, usage.cost_usd) == (1200, 80, 0.25)
