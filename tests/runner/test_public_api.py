import pytest

from daytwo import api


@pytest.mark.parametrize(
    "arguments", [{"command": "python agent.py"}, {"protocol": "closed"}, {"only": "nothing"}]
)
def test_bad_input_is_a_usage_error(arguments):
    with pytest.raises(api.UsageError):
        api.run(**arguments)
