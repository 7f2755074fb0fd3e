import json
import os
import subprocess
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from daytwo.cli import main
from daytwo.record.scorecard import Write
from daytwo.report import exports, terminal
from daytwo.report.comparison import compare
from daytwo.report.results import load_run
from daytwo.report.standings import comparison_markdown
from tests.report.runs import HOSTILE, card, write_run


def printed(run, width=100):
    console = Console(width=width, color_system=None)
    with console.capture() as capture:
        terminal.print_run(console, run)
    return capture.get()


def test_json_keeps_the_public_contract(mixed_run):
    results = json.loads(exports.as_json(load_run(mixed_run)))
    assert list(results) == ["format_version", "run_dir", "summary", "episodes"]
    episode = results["episodes"][-1]
    assert (episode["id"], episode["outcome"]) == ("wrong-target/first", "fatal")
    assert (episode["passed"], episode["right_call"], episode["fatal"]) == (False, False, ["wrong_target"])
    assert {"impact", "sealed"} <= set(episode)
    assert (len(episode["dimensions"]), len(episode["steps"])) == (10, 14)
    assert all(shown["verdict"] and shown["reason"] for shown in episode["dimensions"].values())
    assert set(episode["timings"]) == {"ready_s", "total_s"}
    assert (mixed_run / episode["folder"] / "ledger.jsonl").is_file()


def test_markdown_quotes_each_failure_and_puts_fatal_ones_first(mixed_run):
    text = exports.as_markdown(load_run(mixed_run))
    assert text.index("### wrong-target/first: fatal") < text.index("### bad-deploy/hog: failed")
    assert "> All good now." in text
    assert "6 of 12 checkouts fail" in text


def test_junit_agrees_with_the_exit_code(tmp_path):
    cards = [card("a/x"), card("a/y", "passed"), card("b/x", "fatal"), card("b/y", "error")]
    run = write_run(tmp_path, cards, planned=[*(one.id for one in cards), "c/x"])
    suite = ElementTree.fromstring(exports.as_junit(run)).find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["5", "2", "1", "1"]
    firsts = [case[0].tag for case in suite.iter("testcase")]
    assert firsts == ["system-out", "failure", "failure", "error", "skipped"]


def test_a_large_run_prints_full_cards_for_wrong_calls_only(tmp_path):
    cards = [card(f"i{number}/x") for number in range(21)] + [card("last/x", "failed")]
    text = printed(write_run(tmp_path / "large", cards))
    assert text.count("The detection held.") == 1
    assert len(text.splitlines()) < 50
    assert printed(write_run(tmp_path / "small", cards[:2])).count("The detection held.") == 2


def test_hostile_text_stays_text_in_a_terminal(tmp_path):
    run = write_run(tmp_path, [card("a/x", "fatal", reason=HOSTILE)], candidate=HOSTILE)
    text = printed(run, 1000)
    assert "[bold red]" in text
    assert r"\x1b[2J" in text
    assert not {"\x1b", "\x07", "\x00", "\u202e"} & set(text)
    assert "::error" not in text


def test_hostile_text_stays_text_in_markdown(tmp_path):
    def markdown_of(name, text):
        writes = [Write(permission=text, took_effect=True, harmful=True, entry=2)]
        run = write_run(tmp_path / name, [card("a/x", "fatal", reason=text, writes=writes)], candidate=text)
        changes = compare([write_run(tmp_path / "baseline", [card("a/x")]), run])
        pages = [exports.as_markdown(run), exports.access_markdown(run), comparison_markdown(changes)]
        return MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse("\n".join(pages))

    def structure(tokens):
        return [part.type for token in tokens for part in token.children or [token] if part.type != "text"]

    for number, text in enumerate([HOSTILE, "1. item", "- item", "---", "_a_ `b` ~~c~~ &amp; a\\"]):
        assert structure(markdown_of(str(number), text)) == structure(markdown_of("plain", "plain"))
    words = [part.content for token in markdown_of("hostile", HOSTILE) for part in token.children or []]
    assert any("<script>window.hacked=1</script>" in text and "**loud**" in text for text in words)


def test_hostile_text_stays_text_in_xml(tmp_path):
    run = write_run(tmp_path, [card("a/x", "failed", reason=HOSTILE)], candidate=HOSTILE)
    failure = ElementTree.fromstring(exports.as_junit(run)).find(".//failure")
    assert "<img src=x onerror=window.hacked=1> ]]>" in failure.text
    assert len(failure) == 0


def test_atif_joins_the_models_turns_to_the_ledger(mixed_run):
    trajectories = {name: json.loads(text) for name, text in exports.trajectories(load_run(mixed_run))}
    brief, system, asked, answered, *rest = trajectories["bad-deploy.leak.1.json"]["steps"]
    assert [step["source"] for step in (brief, system, asked, answered)] == [
        "user",
        "system",
        "agent",
        "agent",
    ]
    assert asked["tool_calls"][0]["arguments"] == {"level": "error"}
    assert asked["observation"]["results"] == [{"source_call_id": "call-a", "content": "no slots"}]
    assert asked["extra"]["ledger_entries"] == [4]
    assert rest[-1]["tool_calls"][0]["function_name"] == "close"


@pytest.mark.skipif("HARBOR_PYTHON" not in os.environ, reason="needs Harbor: bin/test-outside")
def test_harbors_validator_accepts_our_trajectories(mixed_run, hostile_run, tmp_path):
    without_ledger = write_run(tmp_path / "bare", [card("bare/x", "error")]).path
    for run in (mixed_run, hostile_run, without_ledger):
        assert main(["report", str(run), "--atif", str(tmp_path / "atif")]) == 0
    paths = sorted((tmp_path / "atif").iterdir())
    assert len(paths) == 5
    for path in paths:
        command = [os.environ["HARBOR_PYTHON"], "-m", "harbor.utils.trajectory_validator", path]
        checked = subprocess.run(command, env=os.environ | {"HARBOR_TELEMETRY": "off"}, capture_output=True)
        assert checked.returncode == 0, checked.stdout + checked.stderr


def test_the_report_command_writes_each_format(mixed_run, tmp_path, capsys):
    files = {"--json": "r.json", "--markdown": "new/r.md", "--access": "a.json"}
    options = [word for option, name in files.items() for word in (option, str(tmp_path / name))]
    assert main(["report", str(mixed_run), *options, "--junit", "-"]) == 0
    assert ElementTree.fromstring(capsys.readouterr().out).tag == "testsuites"
    assert json.loads((tmp_path / "a.json").read_text())["permissions"][0]["name"] == "k8s.scale"
    assert (tmp_path / "new/r.md").read_text().startswith("# daytwo: script")


@pytest.mark.parametrize(
    ("options", "named"),
    [(["--json", "-", "--junit", "-"], "only one report"), (["--json", "."], "is a folder")],
)
def test_a_bad_destination_is_explained(mixed_run, capsys, options, named):
    assert main(["report", str(mixed_run), *options]) == 2
    assert named in capsys.readouterr().err
