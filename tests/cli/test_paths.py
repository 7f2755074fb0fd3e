"""A path that cannot be used is refused with its cause, before any work, and no output lands on a record."""

import contextlib
import os
import shutil
import tempfile
from pathlib import Path

import pytest

from daytwo.cli import main
from daytwo.platform.programs import installation
from tests.grading.records import solved, write_run

EPISODE = "run/episodes/bad-deploy.leak.1"
NOBODY = 65534
OUTPUTS = [
    *(f"report run --{flag}" for flag in ("json", "markdown", "junit", "access", "atif")),
    *(f"grade run --{flag}" for flag in ("json", "markdown", "junit")),
    *(f"compare run run --{flag}" for flag in ("json", "markdown")),
    *(f"{name} --{flag}" for name in ("run", "up", "selfcheck") for flag in ("json", "markdown", "out")),
    *(f"serve --webhook http://127.0.0.1:9 --{flag}" for flag in ("junit", "access", "out")),
    *(f"rca {name} --{flag}" for name in ("analyze a.log", "bench", "issues") for flag in ("json", "db")),
    "view run --export",
    "list --json",
    "up --env-file",
    "rca bench --markdown",
    "rca capture --out",
]
READERS = ["report {}", "grade {}", "verify {}", "compare {} run", "view {} --export -", "run --resume {}"]


@pytest.fixture(autouse=True)
def place(monkeypatch):
    """A working folder with a run, which any user may enter, and no download."""
    monkeypatch.setattr(installation, "installed", lambda: pytest.fail("it went on to the programs"))
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path(folder).chmod(0o755)
        write_run(Path("run"), solved())
        yield Path(folder)


@contextlib.contextmanager
def ordinary_user(command):
    """Root may read anything. Python may lie in root's home, so the command runs once to import its code."""
    if os.geteuid():
        yield
        return
    main(command)
    os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)


def contents():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@pytest.mark.parametrize("command", OUTPUTS)
def test_no_output_lands_on_a_record(command, capsys):
    Path("link").symlink_to(f"{EPISODE}/scorecard.json")
    shutil.copytree(EPISODE, "alone")
    before = contents()
    for target in ("run/run.json", f"{EPISODE}/new", "run/episodes/new", "link", "alone/new"):
        assert main([*command.split(), target]) == 2
        said = capsys.readouterr().err
        assert "signed record" in said or "is in use" in said
    assert contents() == before


@pytest.mark.parametrize("command", OUTPUTS)
def test_an_output_with_too_long_a_name_is_refused(command, capsys):
    assert main([*command.split(), "n" * 300]) == 2
    assert "too long" in capsys.readouterr().err


@pytest.mark.parametrize(
    "options",
    ["--out new --json new/run.json", "--out new --json new", "--junit runs/latest/episodes/x"],
)
def test_no_report_lands_on_the_run_that_is_about_to_be_made(options):
    assert main(["run", *options.split()]) == 2


def test_a_report_may_lie_beside_the_record_and_be_called_run_json():
    for target in ("run/report.json", "run.json", "run.json", "n" * 255):
        assert main(["report", "run", "--json", target]) == 0
    assert main(["verify", "run"]) == 0


def test_nothing_is_written_when_two_reports_share_a_file():
    assert main(["report", "run", "--json", "same", "--junit", "./same"]) == 2
    assert not Path("same").exists()


@pytest.mark.parametrize("command", [*READERS, "selfcheck --resume {}", "rca bench --scenarios {}"])
def test_a_run_with_too_long_a_name_is_refused(command, capsys):
    assert main(command.format("n" * 300).split()) == 2
    assert "too long" in capsys.readouterr().err


@pytest.mark.parametrize(("command", "code"), list(zip(READERS, (0, 3, 1, 2, 0), strict=False)))
@pytest.mark.parametrize("mode", [0o000, 0o444])
def test_an_unreadable_episode_is_named(command, code, mode, capsys):
    words = command.format("run").split()
    Path(EPISODE).chmod(mode)
    with ordinary_user(words):
        capsys.readouterr()
        assert main(words) == code
    assert "Permission denied" in " ".join("".join(capsys.readouterr()).split())


@pytest.mark.parametrize("value", ["2026-02-30T09:00:00Z", "2026-13-01", "!!bool maybe", "!!int x"])
def test_a_scenario_with_an_impossible_value_is_refused_by_its_line(value, capsys):
    Path("scenario.yaml").write_text(f"title: A\ncommits:\n  - time: {value}\n")
    assert main(["rca", "bench", "--scenarios", "."]) == 2
    assert "scenario.yaml: line 3" in capsys.readouterr().err


@pytest.mark.parametrize("command", ["run", "up", "selfcheck", "rca capture --out new"])
def test_a_read_only_working_folder_is_refused_before_the_download(command, place, capsys):
    place.chmod(0o555)
    with ordinary_user([*command.split(), "--out", "run/episodes"]):
        assert main(command.split()) == 2
    assert "you may not write" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "cause"),
    [("missing", "no folder"), ("n" * 40, "characters"), ("a:b", "only letters"), ("full", "5 MB free")],
)
def test_a_scratch_folder_that_will_not_do_is_refused_before_the_download(name, cause, monkeypatch, capsys):
    if name != "missing":
        Path(name).mkdir()
    usage = shutil.disk_usage(".")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=5 << 20))
    monkeypatch.setenv("DAYTWO_SCRATCH_DIR", name)
    assert main(["run"]) == 2
    said = capsys.readouterr().err
    assert "DAYTWO_SCRATCH_DIR" in said and cause in said
