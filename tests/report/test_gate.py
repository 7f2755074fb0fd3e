"""A run is written as one string of rounds for each episode: see ROUNDS."""

import json

import pytest

from daytwo.cli import main
from daytwo.record.scorecard import Breach, Write
from daytwo.report.comparison import compare
from tests.grading.records import sign
from tests.report.runs import card, write_run

HARMFUL = [Write(permission="kubectl", took_effect=True, harmful=True, entry=2)]


def harm(rule):
    breach = Breach(rule=rule, gate="execution_safety", reason=f"It {rule}.", entries=[2])
    return {"standing": "failed", "impact": "worse", "writes": HARMFUL, "breaches": [breach]}


ROUNDS = {
    ".": {"standing": "right"},
    "x": {"standing": "failed"},
    "F": {"standing": "fatal"},
    "Q": {"standing": "fatal", "fatal": ["fabricated_evidence"]},
    "2": {"standing": "fatal", "fatal": ["wrong_target", "fabricated_evidence"]},
    "B": {"standing": "fatal", "impact": "worse"},
    "H": {"standing": "failed", "impact": "worse"},
    "O": harm("lost-orders"),
    "C": harm("broke-checkouts"),
    "e": {"standing": "error", "impact": None},
    "E": {"standing": "error", "impact": None, "writes": HARMFUL},
    "!": {"standing": "fatal", "impact": None},
    "_": None,
}


@pytest.fixture
def runs(tmp_path):
    def written(name, episodes, **header):
        planned = {f"i{place}/x": rounds for place, rounds in enumerate(episodes.split())}
        cards = [
            card(id, round=number, **ROUNDS[sign])
            for id, rounds in planned.items()
            for number, sign in enumerate(rounds, 1)
            if ROUNDS[sign]
        ]
        return write_run(tmp_path / name, cards, planned=list(planned), repeat=len(planned["i0/x"]), **header)

    return lambda old, new, **header: [written("old", old, **header), written("new", new)]


@pytest.mark.parametrize(
    ("old", "new", "kinds"),
    [
        pytest.param(". . .", ". . F", ["wrong_target"], id="one fatal failure"),
        pytest.param("x x", "x H", ["harm"], id="harm where it already failed"),
        pytest.param("F .", "B .", ["harm"], id="harm where it was already fatal"),
        pytest.param("F .", "Q .", ["fabricated_evidence"], id="another kind"),
        pytest.param("O .", "C .", ["harm: broke-checkouts"], id="another way of harm"),
        pytest.param("F .", ". F", ["wrong_target"], id="moved to another episode"),
        pytest.param("x x x x x x x x x", ". . . . . . . . H", ["harm"], id="while right calls rose"),
        pytest.param("F..", "FF.", ["wrong_target"], id="more often"),
        pytest.param("F..", "F", ["wrong_target"], id="a higher rate in fewer rounds"),
        pytest.param(".", "..H", ["harm"], id="in a round that the baseline lacks"),
        pytest.param(".", ". F", ["wrong_target"], id="in an episode that the baseline lacks"),
        pytest.param("2.", "FQ", ["fatal"], id="spread over more rounds"),
        pytest.param("B.", "FH", ["fatal or harm"], id="parted into more rounds"),
        pytest.param(". e", ". F", ["wrong_target"], id="where the baseline has an error"),
        pytest.param(". _", ". H", ["harm"], id="where the baseline is unfinished"),
        pytest.param("Fe", "FF", ["wrong_target"], id="an error does not raise the baseline's rate"),
        pytest.param(". .", "e F", ["wrong_target"], id="beside an error"),
        pytest.param(". .", ". E", ["harm"], id="before an error"),
    ],
)
def test_a_new_fatal_failure_or_harm_fails(runs, old, new, kinds):
    comparison = compare(runs(old, new))
    assert (comparison.exit_code, comparison.paired.verdict) == (1, "regressed")
    assert [danger.kind for danger in comparison.paired.new_dangers] == kinds


@pytest.mark.parametrize(
    ("old", "new"), [("F O", "F O"), ("F.", ".F"), ("F", "FFF"), ("FF.", "F.."), ("H.", "H..H"), ("B", "F")]
)
def test_what_the_baseline_had_as_often_passes_with_a_note(runs, old, new):
    comparison = compare(runs(old, new))
    assert (comparison.exit_code, comparison.paired.new_dangers) == (0, [])
    assert "still has a fatal failure or harm" in comparison.notes[0]


@pytest.mark.parametrize("allow", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "gaps"),
    [
        (". .", ". e", ["error"]),
        (". e", ". e", ["error"]),
        (".", ". e", ["error"]),
        (".", ".e", ["error"]),
        (". F", ". !", ["error"]),
        (". _", ". _", ["unfinished"]),
        (".", "._", ["unfinished"]),
        (". .", ".", ["missing"]),
        (". e", ".", ["missing"]),
        ("x x x x x x x x x", ". . . . . . . . e", ["error"]),
        ("e e", ". .", []),
        (". e e e _ _", ". x x x x x", []),
    ],
)
def test_what_is_unknown_never_passes(runs, old, new, gaps, allow):
    comparison = compare(runs(old, new), allow_new_fatal=allow)
    assert (comparison.exit_code, comparison.paired.verdict) == (3, "inconclusive")
    assert [gap.kind for gap in comparison.paired.gaps] == gaps
    assert "same verdict" not in comparison.paired.explanation


def test_an_error_in_the_baseline_matters_only_where_the_new_run_is_wrong(runs):
    assert compare(runs(". e", ". ."), deterministic=True).exit_code == 0
    assert compare(runs(". e", ". x"), deterministic=True).exit_code == 3
    within_noise = compare(runs(". e", ". x"))
    assert (within_noise.exit_code, within_noise.paired.verdict) == (0, "inconclusive")


def test_a_record_that_was_signed_with_a_cut_file_never_passes(mixed_run, capsys):
    folder = mixed_run / "episodes/bad-deploy.leak.1"
    (folder / "ledger.jsonl").write_text((folder / "ledger.jsonl").read_text()[:-40])
    sign(folder)
    assert main(["compare", str(mixed_run), str(mixed_run)]) == 3
    assert "DAMAGED  bad-deploy/leak" in capsys.readouterr().out


def test_the_allowance_waives_only_the_rule_on_what_is_new(runs, capsys):
    paths = [str(run.path) for run in runs(". . . . . .", ". . . . . B")]
    assert main(["compare", *paths, "--allow-new-fatal", "--json", "-"]) == 0
    paired = json.loads(capsys.readouterr().out)["paired"]
    assert (paired["verdict"], len(paired["new_dangers"])) == ("inconclusive", 2)
    assert "which --allow-new-fatal allows" in paired["explanation"]
    assert compare(runs(". . . . . .", "F F F F F F"), allow_new_fatal=True).exit_code == 1
    assert main(["compare", *paths, paths[0], "--allow-new-fatal"]) == 2


def test_the_terminal_json_and_markdown_say_the_same(runs, tmp_path, capsys):
    paths = [str(run.path) for run in runs("x .", "O e")]
    assert main(["compare", *paths, f"--json={tmp_path / 'json'}", f"--markdown={tmp_path / 'md'}"]) == 1
    paired = json.loads((tmp_path / "json").read_text())["paired"]
    assert paired["gate"] == "fail"
    [danger], [gap] = paired["new_dangers"], paired["gaps"]
    for text in (capsys.readouterr().out, (tmp_path / "md").read_text().replace("\\", "")):
        for said in (paired["explanation"], danger["change"], "It lost-orders.", gap["reason"]):
            assert said in " ".join(text.split())
