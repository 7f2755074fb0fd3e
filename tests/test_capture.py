import json

import pytest

from daytwo.cli import main
from daytwo.rca.bench.scenario import load_scenarios
from daytwo.rca.bench.validation import problems


@pytest.mark.world
def test_a_captured_incident_is_a_sound_scenario_that_the_benchmark_scores(tmp_path):
    out = tmp_path / "fresh"
    capture = ["rca", "capture", "--only", "wrong-target/named", "--seed", "1", "--out", str(out)]
    assert main(capture) == 0
    [scenario] = load_scenarios(out)
    assert list(problems(scenario)) == []
    [guilty] = [commit for commit in scenario.commits if commit.sha == scenario.culprit]
    assert guilty.message == f"Switch {scenario.truth.services[0]} to the new engine"
    assert "order accepted" in scenario.log_text
    assert "cannot read rate table" in scenario.log_text

    assert main(["rca", "bench", "--scenarios", str(out), "--json", str(tmp_path / "report.json")]) == 0
    [result] = json.loads((tmp_path / "report.json").read_text())["results"]
    assert (result["set"], result["error"]) == ("captured", None)
    assert main(capture) == 2
