import json

import pytest

from tests.rca.clusters import APPS, Store
from tests.rca.samples import START, stamp, write

SECONDS = range(0, 1800, 60)
EPOCH = START.timestamp()


def steps(before, after):
    return [(before if second < 1200 else after) * (1 + second % 7 / 100) for second in SECONDS]


SERIES = {
    ("cart", "cpu_cores"): steps(0.25, 1.5),
    ("cart", "latency_ms"): steps(20.5, 400),
    ("web", "cpu_cores"): steps(0.5, 0.5),
    ("web", "latency_ms"): steps(50.5, 430),
}


def wide(series=SERIES, separator=",", column="{}-{}"):
    rows = [["time", *(column.format(*key) for key in series)]]
    rows += [
        [stamp(second), *(f"{each[at]:.4f}" for each in series.values())] for at, second in enumerate(SECONDS)
    ]
    return "".join(separator.join(row) + "\n" for row in rows)


def points(values):
    return zip(SECONDS, values, strict=True)


def prometheus(series=SERIES):
    result = [
        {
            "metric": {"__name__": name, "pod": f"{service}-5d8f7c6b9-x2k4q", "job": "kubelet"},
            "values": [[EPOCH + second, str(value)] for second, value in points(values)],
        }
        for (service, name), values in series.items()
    ]
    return json.dumps({"status": "success", "data": {"resultType": "matrix", "result": result}})


def otlp_line(service, name, second, value):
    point = {"timeUnixNano": str(int(EPOCH + second) * 10**9), "asDouble": value}
    resource = {"attributes": [{"key": "service.name", "value": {"stringValue": service}}]}
    scope = {"metrics": [{"name": name, "gauge": {"dataPoints": [point]}}]}
    return json.dumps({"resourceMetrics": [{"resource": resource, "scopeMetrics": [scope]}]}) + "\n"


ROWS = [(*key, second, value) for key, values in SERIES.items() for second, value in points(values)]
FORMS = {
    "Prometheus": prometheus(),
    "OTLP": "".join(otlp_line(*row) for row in ROWS),
    "long": "timestamp,service,metric,value\n"
    + "".join(f"{stamp(at)},{who},{what},{value}\n" for who, what, at, value in ROWS),
    "wide": wide(),
    "wide with labels": wide(separator="\t", column='{1}{{app="{0}"}}'),
    "wide from a spreadsheet": "\ufeffExport;;;;\n\n" + wide(separator=";").replace(".", ","),
}


def analysis(rca, folder, text):
    write(folder, text, "export")
    return rca("analyze", folder, "--json", "-").json


@pytest.mark.parametrize("form", FORMS)
def test_a_resource_that_ran_short_ranks_above_the_slowness_of_its_callers(rca, tmp_path, form):
    result = analysis(rca, tmp_path, FORMS[form])
    [file], [issue] = result["input"]["files"], result["issues"]
    assert (file["kind"], file["entries"], file["notes"]) == ("metrics", 4, {})
    assert (issue["component"], issue["onset"]) == ("cart", stamp(1200))
    assert "cpu_cores of cart went from 0.258 to 1.5" in issue["root_cause"]
    assert [each["component"] for each in result["candidates"]] == ["cart", "web"]
    assert "cpu_cores of cart went" in rca("analyze", tmp_path, "--dry-run").out


def test_level_series_a_growing_counter_and_one_spike_are_no_incident(rca, tmp_path):
    quiet = {
        ("web", "errors_total"): [100 + second for second in SECONDS],
        ("web", "latency_ms"): [900 if second == 1200 else 20 for second in SECONDS],
    }
    assert analysis(rca, tmp_path, prometheus(quiet))["issues"] == []


def test_the_slowest_dependency_is_blamed_and_not_its_slower_caller(rca, tmp_path):
    Store().save(tmp_path)
    slowed = {("web", "latency"): steps(20, 900), ("cart", "latency"): steps(20, 400)}
    assert analysis(rca, tmp_path, wide(slowed))["issues"][0]["component"] == "cart"


def test_workloads_that_slow_down_together_point_at_their_node(rca, tmp_path):
    Store().save(tmp_path)
    slowed = {(app, "latency"): steps(20, 300 if node == "n2" else 20) for app, node in APPS.items()}
    top = analysis(rca, tmp_path, wide(slowed))["issues"][0]
    assert (top["component"], top["component_kind"]) == ("n2", "node")


def test_a_single_moment_gives_no_conclusion(rca, tmp_path):
    reply = {"data": {"resultType": "vector", "result": [{"metric": {"job": "web"}, "value": [EPOCH, "1"]}]}}
    out = rca("analyze", write(tmp_path, json.dumps(reply))).out
    assert ("export a range of time" in out, "No conclusion" in out) == (True, True)


def test_until_leaves_later_points_out(rca, tmp_path):
    result = rca("analyze", write(tmp_path, wide()), "--until", stamp(1100), "--json", "-").json
    assert (result["issues"], result["input"]["files"][0]["last"]) == ([], stamp(1080))
