import contextlib

import pytest

from daytwo.runner.concealment import concealed_command, secrets_in
from daytwo.runner.sandbox.output import OutputLog

KEY = "sk-0123456789abcdef"


@pytest.mark.parametrize(
    "words",
    [
        ["--api-key", KEY],
        [f"--token={KEY}"],
        [f"MY_SECRET={KEY}"],
        ["-H", f"Authorization: Bearer {KEY}"],
        [f"https://user:{KEY}@example.test/v1"],
    ],
)
def test_a_credential_on_the_command_line_is_not_stored(words):
    stored = concealed_command(["agent", *words, "--verbose"])
    assert stored == ["agent", *(word.replace(KEY, "[secret]") for word in words), "--verbose"]


def test_an_ordinary_command_is_stored_as_typed():
    words = ["sh", "-c", 'curl -H "Authorization: Bearer $DAYTWO_TOKEN" $DAYTWO_URL', "--max-tokens", "100"]
    assert concealed_command(words) == words


def test_variables_are_secret_by_their_names():
    variables = {"OPENAI_API_KEY": KEY, "KEYBOARD": "us-international", "TOKEN_FILE": "/etc/agent/token"}
    assert secrets_in(variables) == {KEY}


@pytest.mark.parametrize("cut", range(0, 30, 3))
def test_a_secret_stays_out_of_the_log_wherever_the_output_is_cut(tmp_path, cut):
    printed = f"one\nkey {KEY} end".encode()
    with contextlib.closing(OutputLog(tmp_path / "log", {KEY})) as log:
        log.add(printed[:cut])
        log.add(printed[cut:])
    assert (tmp_path / "log").read_text() == "one\nkey [secret] end"
    assert KEY not in log.last_line()
