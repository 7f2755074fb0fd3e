"""What `daytwo.api` has promised. A later release may add to it, and may take nothing away."""

import inspect

import pytest

from daytwo import api

PROMISED = {
    "run": "candidate command model only sets faults protocol write_back seed repeat jobs timeout budget_usd "
    "env mounts allow sandbox out resume ray",
    "load": "folder",
    "episodes": "only sets",
    "open_episode": "prefix faults protocol write_back seed out name",
}


@pytest.mark.parametrize("function", PROMISED)
def test_each_function_keeps_its_arguments_and_needs_no_new_one(function):
    parameters = inspect.signature(getattr(api, function)).parameters
    promised = PROMISED[function].split()
    assert list(parameters)[: len(promised)] == promised
    assert all(each.default is not each.empty for each in list(parameters.values())[len(promised) :])


def test_the_names_stay():
    assert {
        *PROMISED,
        "Episode",
        "HarnessFailure",
        "Refused",
        "Reply",
        "Run",
        "Scorecard",
        "UsageError",
    } <= set(api.__all__)
    assert {"call", "shell", "finish", "folder", "close"} <= set(dir(api.Episode))


@pytest.mark.parametrize(
    "arguments", [{"command": "python agent.py"}, {"protocol": "closed"}, {"only": "nothing"}]
)
def test_bad_input_is_a_usage_error(arguments):
    with pytest.raises(api.UsageError):
        api.run(**arguments)
