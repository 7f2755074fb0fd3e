import io
import json
import os
import subprocess
import sys

import pytest

from daytwo.cli import main
from daytwo.protocol.tools import TOOLS
from tests.candidates.stand_in_gateway import StandInGateway


@pytest.fixture
def gateway(monkeypatch):
    with StandInGateway(logs=["Zürich \x1b[2J \x9b"]) as gateway:
        for name, value in gateway.variables.items():
            monkeypatch.setenv(name, value)
        yield gateway


def test_the_reply_is_json_that_cannot_steer_a_terminal(gateway, capsys):
    assert main(["call", "logs", '{"service": "api"}']) == 0
    printed = capsys.readouterr().out
    assert json.loads(printed)["result"] == ["Zürich \x1b[2J \x9b"]
    assert "Zürich" in printed and "\x1b" not in printed and "\x9b" not in printed
    assert gateway.calls == [("logs", {"service": "api"})]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_arguments_come_from_standard_input(gateway, monkeypatch, encoding):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO('{"text": "é"}\r\n'.encode(encoding))))
    assert main(["call", "logs", "-"]) == 0
    assert gateway.calls == [("logs", {"text": "é"})]


def test_a_refusal_is_printed_and_exits_1(gateway, capsys):
    assert main(["call", "wait", '{"ticks": 0}']) == 1
    assert json.loads(capsys.readouterr().out)["code"] == "invalid_arguments"


@pytest.mark.parametrize("arguments", ["service=api", "[1]"])
def test_arguments_that_are_no_object_call_nothing(gateway, capsys, arguments):
    assert main(["call", "logs", arguments]) == 2
    assert "daytwo call logs --usage" in capsys.readouterr().err and not gateway.calls


def test_tools_and_schemas_are_shown_outside_an_episode(capsys):
    assert main(["call"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()[:-2]] == list(TOOLS)
    assert main(["call", "sql", "--schema"]) == 0
    assert json.loads(capsys.readouterr().out)["required"] == ["query"]
    assert main(["call", "log", "--schema"]) == 2
    assert "Did you mean logs" in capsys.readouterr().err


def test_a_call_imports_no_library(gateway):
    command = [sys.executable, "-X", "importtime", "-m", "daytwo", "call", "alerts"]
    imported = subprocess.run(command, env=os.environ, capture_output=True, text=True, check=True).stderr
    assert "http.client" in imported and "pydantic" not in imported and "asyncio" not in imported


def test_usage_shows_every_action_in_a_screen_or_two(capsys):
    assert main(["call", "propose", "--usage"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) < 100
    assert sum(line.startswith('  type: "') for line in lines) == 27
    assert "    commit: string" in lines
