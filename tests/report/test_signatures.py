"""Only what was planned counts, and no report passes off a changed record as the signed one."""

import json
import shutil

import pytest

from daytwo import api
from daytwo.cli import main
from daytwo.record import folder as files
from daytwo.record.header import EpisodeHeader
from daytwo.report.comparison import compare
from daytwo.report.viewer.library import Library
from tests.grading.records import sign
from tests.report.runs import card, summarize, write_run

RIGHT, WRONG = "episodes/a.right.1", "episodes/a.wrong.1"


@pytest.fixture
def run(tmp_path):
    return write_run(tmp_path / "run", [card("a/right"), card("a/wrong", "failed")]).path


def flatter(run):
    files.write(run / WRONG / files.SCORECARD, card("a/wrong"))


def flatter_and_unsign(run):
    flatter(run)
    (run / WRONG / files.SEAL).unlink()


def flatter_and_link(run):
    flatter(run)
    (run / WRONG / "link").symlink_to("nowhere")


def unplan(run):
    header = json.loads((run / files.RUN).read_text())
    (run / files.RUN).write_text(json.dumps(header | {"planned": ["a/right"]}))


def drop_the_verdict(run):
    (run / WRONG / files.SCORECARD).unlink()


def drop_the_episode_and_the_plan(run):
    shutil.rmtree(run / WRONG)
    (run / files.RUN).unlink()


ALTERATIONS = [
    flatter,
    flatter_and_unsign,
    flatter_and_link,
    unplan,
    drop_the_verdict,
    drop_the_episode_and_the_plan,
]


@pytest.mark.parametrize("name", ["a.right.1 copy", "a.right.2", "b.other.1"])
@pytest.mark.parametrize("planned", [["a/right", "a/wrong"], []])
def test_a_copied_episode_counts_once(tmp_path, name, planned):
    run = write_run(tmp_path / "run", [card("a/right"), card("a/wrong", "failed")], planned=planned).path
    shutil.copytree(run / RIGHT, run / "episodes" / name)
    summary = summarize(api.load(run))
    assert (summary["right_calls"]["count"], summary["right_calls"]["of"]) == (1, 2)
    assert summary["problems"] == [
        f"{name} is no episode of this run, and is not counted. Move it out of the run."
    ]


def test_an_episode_copied_over_its_twin_is_an_error(run):
    shutil.rmtree(run / WRONG)
    shutil.copytree(run / RIGHT, run / WRONG)
    loaded = api.load(run)
    assert [(one.id, one.outcome) for one in loaded.scorecards] == [
        ("a/right", "resolved"),
        ("a/wrong", "error"),
    ]
    assert "it holds the record of a.right.1" in loaded.problems[0]


def test_a_signed_verdict_that_is_removed_stays_in_the_count(run):
    drop_the_verdict(run)
    calls = summarize(api.load(run))["right_calls"]
    assert (calls["count"], calls["of"]) == (1, 2)


def test_grade_counts_a_copy_once(mixed_run, capsys):
    shutil.copytree(mixed_run / "episodes/bad-deploy.leak.1", mixed_run / "episodes/again")
    main(["grade", str(mixed_run), "--json", "-"])
    assert len(json.loads(capsys.readouterr().out)["episodes"]) == 3


def test_a_sound_run_says_that_its_signatures_hold(run, capsys):
    main(["report", str(run)])
    assert "signatures hold" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize("alter", ALTERATIONS)
def test_every_report_of_an_altered_run_says_so(run, tmp_path, capsys, alter):
    alter(run)
    outputs = {kind: tmp_path / kind for kind in ("json", "markdown", "junit", "access")}
    assert main(["report", str(run), *(f"--{kind}={path}" for kind, path in outputs.items())]) == 0
    main(["report", str(run), "--atif", str(tmp_path / "atif")])
    main(["view", str(run), "--export", str(tmp_path / "page")])
    capsys.readouterr()
    main(["report", str(run)])
    texts = [capsys.readouterr().out, *(path.read_text() for path in [*outputs.values(), tmp_path / "page"])]
    assert ["not as it was signed" in text for text in texts] == [True] * 6
    assert not any("signatures hold" in text for text in texts)


def test_a_trajectory_of_an_altered_episode_says_so(mixed_run, tmp_path):
    (mixed_run / "episodes/bad-deploy.leak.1/candidate.log").write_text("Something else.")
    main(["report", str(mixed_run), "--atif", str(tmp_path / "atif")])
    assert "candidate.log was changed" in (tmp_path / "atif/bad-deploy.leak.1.json").read_text()


@pytest.mark.parametrize("alter", ALTERATIONS)
@pytest.mark.parametrize("order", ["good bad", "bad good", "good good bad"])
def test_compare_refuses_an_altered_run_in_any_place(run, tmp_path, capsys, alter, order):
    paths = {"good": shutil.copytree(run, tmp_path / "good"), "bad": run}
    alter(run)
    assert main(["compare", *(str(paths[name]) for name in order.split())]) == 2
    printed = capsys.readouterr()
    assert (printed.out, f"{run} is not as it was signed" in printed.err) == ("", True)


def test_an_open_viewer_sees_a_later_change(run):
    library = Library([run])
    assert library.document(("run", "run"))["summary"].altered == 0
    (run / RIGHT / files.TRUTH).write_text((run / RIGHT / files.TRUTH).read_text() + " ")
    assert library.document(("run", "run"))["summary"].altered == 1


@pytest.mark.parametrize("damage", [lambda path: path.write_text(""), lambda path: path.unlink(), None])
def test_half_a_run_without_its_plan_does_not_grade_as_a_success(mixed_run, damage):
    for folder in files.episode_folders(mixed_run):
        if folder.name != "bad-deploy.leak.1":
            shutil.rmtree(folder)
    assert main(["grade", str(mixed_run)]) == 1
    header = mixed_run / files.RUN
    if damage:
        damage(header)
    else:
        header.write_text(json.dumps(json.loads(header.read_text()) | {"planned": ["bad-deploy/leak"]}))
    assert main(["grade", str(mixed_run)]) == 3


@pytest.mark.parametrize(("build", "noted"), [("2.55=h1_0", False), ("2.56=h2_0", True)])
def test_compare_names_a_program_whose_build_differs(tmp_path, build, noted):
    runs = [write_run(tmp_path / name, [card("a/x")]) for name in ("old", "new")]
    for run, git in zip(runs, ("2.55=h1_0", build), strict=True):
        path = run.episodes[0].folder / files.HEADER
        programs = {"git": git, "etcd": "3.4=h_0"}
        files.write(path, files.read(path, EpisodeHeader).model_copy(update={"programs": programs}))
        sign(path.parent)
    notes = " ".join(compare([api.load(run.path) for run in runs]).notes)
    assert ("different builds of git (2.55=h1_0; 2.56=h2_0)." in notes, "etcd" in notes) == (noted, False)
