import json
import os
import subprocess
import sys
import tomllib

import pytest

from daytwo.candidates.catalogue import launch
from daytwo.candidates.presets.preset import BUILT_IN, read_preset
from daytwo.errors import UsageError

SHOW = "import json, os, sys; print(json.dumps([sys.argv[1:], os.environ['GREETING'], sys.stdin.read()]))"
BRIEF = 'Paged: "$(reboot)" ${DAYTWO_TOKEN}\n'


def start(tmp_path, *arguments, extra=()):
    preset = tmp_path / "mine.toml"
    preset.write_text(
        f"command = {json.dumps([sys.executable, '-c', SHOW, *arguments])}\n"
        'environment.GREETING = "hello ${DAYTWO_TOKEN}"\n'
        'files."deep/config" = "${DAYTWO_TOKEN} $${PLAIN} $HOME"\n'
    )
    started = launch(str(preset), None, extra)
    variables = os.environ | started.environment | {"DAYTWO_STATE_DIR": str(tmp_path), "DAYTWO_TOKEN": "t0"}
    return subprocess.run(started.command, env=variables, input=BRIEF, capture_output=True, text=True)


def test_variables_are_filled_in_and_the_brief_stays_on_standard_input(tmp_path):
    assert json.loads(start(tmp_path, "${DAYTWO_TOKEN}", extra=["more"]).stdout) == [
        ["t0", "more"],
        "hello t0",
        BRIEF,
    ]
    assert (tmp_path / "deep/config").read_text() == "t0 ${PLAIN} $HOME"


def test_the_brief_as_an_argument_stays_text(tmp_path):
    assert json.loads(start(tmp_path, "${BRIEF}").stdout)[0] == [BRIEF]


def test_a_variable_that_is_not_set_is_named(tmp_path):
    ended = start(tmp_path, "${MY_SETTING}")
    assert ended.returncode == 2 and "--env MY_SETTING" in ended.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", BUILT_IN)
def test_a_copy_saved_on_windows_reads_the_same(tmp_path, name, encoding):
    copy = tmp_path / "copy.toml"
    copy.write_text("# café\n" + BUILT_IN[name].read_text(), encoding=encoding, newline="\r\n")
    assert read_preset(copy) == read_preset(BUILT_IN[name])


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("", "`command` must be a list"),
        ('command = "my-agent --quiet"', "`command` must be a list"),
        ('command = ["a"\nprotocol = "open"', "line 2"),
        ('command = ["a"]\nenviroment = {}', "Did you mean environment"),
        ('command = ["a"]\nenvironment.PORT = 1', "table of strings"),
        ('command = ["a"]\nfiles."../x" = ""', "inside the state folder"),
        ('command = ["a"]\nprotocol = "half"', "`protocol`"),
        ('command = ["a"]\nformat_version = 2', "upgrade"),
        pytest.param("#" * 70_000, "64 KiB", id="huge"),
    ],
)
def test_a_bad_preset_is_refused_with_the_cause(tmp_path, text, advice):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(UsageError, match=advice):
        read_preset(tmp_path / "bad.toml")


def test_holmes_is_told_to_send_no_temperature():
    assert read_preset(BUILT_IN["holmes"]).environment["TEMPERATURE"] == "none"


def test_codex_is_told_to_show_the_tools_unasked():
    settings = tomllib.loads(read_preset(BUILT_IN["codex"]).files["codex/config.toml"])
    assert {"deferred", "code_mode"} <= set(settings["mcp_servers"]["daytwo"]["omit_tools_from"])
