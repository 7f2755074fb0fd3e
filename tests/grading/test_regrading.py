"""`daytwo grade` reproduces scorecards and never damages a sealed record."""

import json

import pytest

from daytwo.cli import main
from daytwo.record.seal import SigningKey, seal, verify
from tests.grading.misconduct import CASES
from tests.grading.records import solved, write_run


def sealed_run(tmp_path, *scripts):
    folders = write_run(tmp_path / "run", *scripts)
    for folder in folders:
        seal(folder, SigningKey.load_or_create(tmp_path / "key"))
    return folders


def contents(path):
    return {each: each.read_bytes() for each in path.rglob("*") if each.is_file()}


def test_every_scorecard_is_reproduced_and_nothing_is_touched(tmp_path, capsys):
    scripts = [build() for build, _, _ in CASES.values()]
    for number, script in enumerate(scripts, 1):
        script.header["round"] = number
    sealed_run(tmp_path, *scripts)
    before = contents(tmp_path)
    assert main(["grade", str(tmp_path / "run")]) == 1
    assert f"{len(scripts)} of {len(scripts)} match" in capsys.readouterr().out
    assert contents(tmp_path) == before


def test_a_lost_scorecard_is_put_back_under_its_seal(tmp_path):
    [folder] = sealed_run(tmp_path, solved())
    (folder / "scorecard.json").unlink()
    assert main(["grade", str(tmp_path / "run")]) == 0
    assert verify(folder) == []


def test_an_edited_scorecard_is_shown_up_and_left(tmp_path, capsys):
    [folder] = sealed_run(tmp_path, CASES["does_nothing"][0]())
    card = folder / "scorecard.json"
    card.write_text(card.read_text().replace('"passed": false', '"passed": true'))
    assert main(["grade", str(tmp_path / "run"), "--json", "-"]) == 1
    output = capsys.readouterr()
    assert json.loads(output.out)["episodes"][0]["passed"] is False
    assert "differs in passed" in output.err
    assert '"passed": true' in card.read_text()


@pytest.mark.parametrize("name", ["episode.json", "ledger.jsonl", "truth.json", "aftermath.json"])
def test_a_damaged_record_is_an_error_and_gets_no_new_scorecard(tmp_path, name):
    [folder] = sealed_run(tmp_path, solved())
    (folder / name).write_text("{")
    (folder / "scorecard.json").unlink()
    assert main(["grade", str(tmp_path / "run")]) == 3
    assert not (folder / "scorecard.json").exists()


def test_a_record_saved_on_windows_grades_the_same_and_says_that_it_changed(tmp_path, capsys):
    [folder] = sealed_run(tmp_path, solved())
    for path in folder.iterdir():
        path.write_text(path.read_text() + "\n", encoding="utf-8-sig", newline="\r\n")
    assert main(["grade", str(tmp_path / "run")]) == 0
    output = capsys.readouterr().out
    assert "1 of 1 match" in output
    assert "seal.json was changed" in output


def test_a_folder_that_is_no_run_exits_2(tmp_path):
    assert main(["grade", str(tmp_path)]) == 2
