import json

import pytest

from tests.rca.samples import incident_rows, stamp, text_of, write

LABELS = {
    "labels": {"alertname": "ErrorBudget", "service": "api"},
    "annotations": {"summary": "paged bob@example.com"},
}
ALERTS = {
    "Alertmanager": [LABELS | {"startsAt": stamp(1300), "status": {"state": "active"}}],
    "its webhook": {"status": "firing", "alerts": [LABELS | {"startsAt": stamp(1300)}]},
    "Prometheus": {"data": {"alerts": [LABELS | {"activeAt": stamp(1300), "state": "firing"}]}},
    "one object": {
        "monitor": "ErrorBudget",
        "service": "api",
        "fired_at": stamp(1300),
        "summary": "paged bob@example.com",
    },
}


@pytest.mark.parametrize("form", ALERTS)
def test_an_alert_joins_the_evidence(rca, tmp_path, form):
    alert = write(tmp_path, json.dumps(ALERTS[form]), "page")
    assert "though an alert is firing" in rca("analyze", alert).out
    write(tmp_path, text_of(incident_rows()))
    last = rca("analyze", tmp_path, "--json", "-").json["issues"][0]["evidence"][-1]
    assert (last["source"], last["quote"].startswith("api: ErrorBudget: paged <EMAIL_")) == ("alert", True)
    assert "ErrorBudget: paged <EMAIL_" in rca("analyze", tmp_path, "--dry-run").out


@pytest.mark.parametrize(("second", "is_named"), [(1150, True), (100, False), (1500, False)])
def test_a_flag_change_is_named_only_when_it_comes_just_before_the_onset(rca, tmp_path, second, is_named):
    write(tmp_path, text_of(incident_rows()))
    write(tmp_path, f"time,flag,service,from,to\n{stamp(second)},eager_prices,api,off,on\n", "flags.csv")
    cause = rca("analyze", tmp_path, "--json", "-").json["issues"][0]["root_cause"]
    assert ("flag eager_prices changed off->on" in cause) == is_named


@pytest.mark.parametrize(
    ("row", "kind"),
    [
        ({"version": "1.4.0", "commit_sha": "9f2c41d"}, "deploys"),
        ({"version": "1.4.0", "msg": "listening"}, "logs"),
        ({"version": "1.4.0", "status": 200}, "logs"),
        ({"feature": "search", "user": "u1"}, "logs"),
        ({"starts_at": stamp(5), "message": "booked"}, "logs"),
    ],
)
def test_a_log_is_not_taken_for_a_list_of_changes(rca, tmp_path, row, kind):
    path = write(tmp_path, json.dumps({"timestamp": stamp(0), "service": "api"} | row) + "\n")
    assert rca("analyze", path, "--json", "-").json["input"]["files"][0]["kind"] == kind
