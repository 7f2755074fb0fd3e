import sys

import pytest

from daytwo.candidates.catalogue import launch
from daytwo.errors import UsageError


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (("claude-cod",), "Did you mean claude-code"),
        (("agent",), "needs a model"),
        (("agent", "openai", ["--max-step", "3"]), "Did you mean --max-steps"),
        (("agent", "openai", ["--max-steps=0"]), "above 0"),
        (("agent", "openai", ["--max-steps"]), "above 0"),
        (("codex", "anthropic"), "--model openai:NAME"),
        (("codex", "openai"), "npm install -g @openai/codex"),
        (("aiopslab",), "name the agent's command"),
        (("sregym", None, ["no-such-program"]), "'no-such-program' was not found"),
        (("reference", None, ["python"]), "takes no command"),
        (("missing.toml",), "cannot read the preset"),
    ],
)
def test_a_candidate_that_cannot_start_is_refused_with_the_fix(monkeypatch, tmp_path, arguments, advice):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UsageError, match=advice):
        launch(*arguments)


@pytest.mark.parametrize("name", ["aiopslab", "sregym"])
def test_an_adapter_runs_its_agent_under_open_with_write_back(name):
    started = launch(name, None, [sys.executable, "client.py"])
    assert (started.protocol, started.write_back, started.program) == ("open", True, sys.executable)
    assert started.command[-2:] == [sys.executable, "client.py"]
