"""A whole search, with scorecards written in the place of worlds."""

import json
import shutil

import pytest

from daytwo import api
from daytwo.cli import main
from daytwo.errors import UsageError
from daytwo.incidents.generator import ids, scenarios
from daytwo.record import folder as files
from daytwo.record.entries import Exit
from daytwo.record.header import Search
from daytwo.record.ledger import Ledger
from daytwo.record.scorecard import PageVerdict
from daytwo.record.truth import Truth
from daytwo.record.verification import verify_run
from daytwo.report import level_phrases
from daytwo.report.comparison import compare
from daytwo.report.level import level_found
from daytwo.runner import whole_run
from daytwo.runner.episode.play import header_for
from daytwo.runner.host import machine
from daytwo.runner.planning.request import RunRequest, make_plan
from tests.grading.records import sign
from tests.report.runs import card, write_run

SEARCH = {"find_level": True, "candidate": "oracle:up-to-2", "seed": 1, "jobs": 2, "count": 12}


class Worlds:
    """The oracle's play decides each verdict, unless `mishaps` has one for that turn."""

    def __init__(self):
        self.played, self.mishaps = [], {}

    async def run_jobs(self, jobs, run, budget, **_):
        for job in jobs:
            mishap = self.mishaps.pop(len(self.played), None)
            self.played.append(job.id)
            (folder := files.episode_folder(run, job.id, 1)).mkdir()
            files.write(folder / files.HEADER, header_for(job, None, True))
            if mishap == "killed":
                raise InterruptedError
            if mishap == "budget":
                budget.spent_usd, mishap = budget.limit_usd, "failed"
                (ledger := Ledger(folder / files.LEDGER, lambda: 0)).append("runner", Exit(reason="budget"))
                ledger.close()
            standing = mishap or {"remedy": "right", "twin": "failed"}[job.candidate.command[-1]]
            files.write(folder / files.SCENARIO, scenarios.scenario(ids.parse(job.id)))
            files.write(folder / files.TRUTH, Truth(story="It broke.", disposition="resolved"))
            files.write(folder / files.SCORECARD, card(job.id, standing))
            sign(folder)


@pytest.fixture
def worlds(monkeypatch):
    async def prepare(*_):
        return machine.Machine(None, True, None)

    monkeypatch.setattr(whole_run, "run_jobs", (worlds := Worlds()).run_jobs)
    monkeypatch.setattr(whole_run, "_prepare_machine", prepare)
    monkeypatch.setattr(machine, "whole_memory", lambda: 8 << 30)
    return worlds


def test_every_report_gives_the_level_and_the_kinds_missed(worlds, tmp_path, capsys):
    run = api.run(**SEARCH | {"count": 20}, out=tmp_path / "run")
    assert len({name.partition("/")[0] for name in worlds.played}) == 20
    assert not (run.unfinished or run.problems or verify_run(run.path).problems)
    main(["report", str(run.path), "--json", str(tmp_path / "json"), "--markdown", str(tmp_path / "md")])
    main(["report", str(run.path)])
    found = json.loads((tmp_path / "json").read_text())["summary"]["search"]
    assert (found["low"], found["high"]) == (2, 3) and 2 < found["level"] < 3
    assert all(each["right"] == each["of"] * (each["level"] <= 2) for each in found["played"])
    wrong = {scenarios.scenario(ids.parse(c.id)).cause.mechanism for c in run.scorecards if not c.right_call}
    assert {each["name"] for each in found["missed"] if each["kind"] == "mechanism"} >= wrong
    for text in (capsys.readouterr().out, (tmp_path / "md").read_text().replace("\\", "")):
        assert "(95% interval: 2.0 to 3.0)" in text and "Mechanisms missed" in text
    with pytest.raises(UsageError, match=r"found level 2\.\d .* run each with one --level"):
        compare([run, run])


def test_a_shift_is_blamed_only_on_the_pages_that_were_missed(tmp_path):
    (name,) = api.episodes(sets="generated", level=4, count=1, seed=1)
    scenario, about = scenarios.scenario(ids.parse(name)), {"reason": "", "first_entry": 0, "last_entry": 0}
    pages = [
        PageVerdict(number=n, of=3, outcome="resolved", passed=True, right_call=n == 1, **about)
        for n in (1, 2)
    ]
    search = Search(episodes=1, start=4, highest=4)
    run = write_run(tmp_path, [card(name, "passed", pages=pages)], planned=[], search=search)
    files.write(run.episodes[0].folder / files.SCENARIO, scenario)
    missed = {(each.kind, each.name): (each.missed, each.of) for each in level_found(run).missed}
    blamed = {name for kind, name in missed if kind == "mechanism"}
    assert blamed == {each.mechanism for each in scenario.causes if each.page == 2}
    assert missed["complication", "partial-probes"] == (1, 2)


def test_each_page_has_the_same_time_wherever_the_search_starts():
    plan = make_plan(RunRequest(find_level=True, level=4, timeout_s=100))
    names = (f"g1-{word}-{1:012x}/one-not-other" for word in ("easy", "level6"))
    assert [plan.job_for(name).timeout_s for name in names] == [100, 500]


def test_errors_and_unjudged_episodes_move_neither_the_staircase_nor_the_level(worlds, tmp_path):
    worlds.mishaps = dict.fromkeys(range(7), "error") | {7: "harmless"}
    found = level_found(api.run(**SEARCH | {"count": 8}, out=tmp_path))
    assert set(map(ids.level_of, worlds.played)) == {2}
    assert level_phrases.rows(found) == [
        ("Level", "not known: too few episodes count"),
        ("Not counted", "7 with an error, 1 with no call to judge"),
    ]


def test_it_ends_with_the_money_and_does_not_blame_the_agent(worlds, tmp_path):
    worlds.mishaps = {1: "budget"}
    run = api.run(**SEARCH, budget_usd=1, out=tmp_path)
    found = level_found(run)
    assert (len(run.unfinished), found.left_out, found.missed) == (10, {"budget": 1}, [])


def test_a_resumed_search_plays_errors_again_and_goes_on(worlds, tmp_path):
    worlds.mishaps = {1: "error", 5: "killed"}
    with pytest.raises(InterruptedError):
        api.run(**SEARCH, out=tmp_path)
    assert len(api.load(tmp_path).unfinished) == 7
    with pytest.raises(UsageError, match="--max-level was None and is now 5"):
        api.run(resume=tmp_path, max_level=5)
    run = api.run(resume=tmp_path)
    assert set(worlds.played[6:8]) == {worlds.played[1], worlds.played[5]}
    assert (len(worlds.played), len(run.episodes), level_found(run).left_out) == (14, 12, {})
    assert api.run(resume=tmp_path).scorecards == run.scorecards and len(worlds.played) == 14


def test_a_removed_miss_is_noticed(worlds, tmp_path):
    run = api.run(**SEARCH | {"count": 4}, out=tmp_path)
    shutil.rmtree(next(each.folder for each in run.episodes if not each.card.right_call))
    assert "lacks 1 of its episodes" in verify_run(tmp_path).problems[0]
    assert len(api.load(tmp_path).unfinished) == 1


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({"candidate": "oracle:up-to-0"}, "below 1 (95% sure)"),
        ({"candidate": "oracle", "max_level": 1}, "above 1.0 (95% sure)"),
    ],
)
def test_the_ends_of_the_scale_are_bounds(worlds, tmp_path, asked, expected):
    assert level_phrases.headline(level_found(api.run(**SEARCH | asked, out=tmp_path))) == expected


def test_a_small_machine_refuses_a_level_and_caps_a_search(worlds, tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "whole_memory", lambda: machine.COMPANY_BYTES)
    for start in (api.run, api.open_episode):
        with pytest.raises(UsageError, match=r"level 9 needs 2\.\d GB .* Use --level 2 or lower"):
            start(sets="generated", level=9, out=tmp_path / "refused")
    assert not (tmp_path / "refused").exists()
    api.run(**SEARCH | {"count": 6}, out=tmp_path)
    assert max(map(ids.level_of, worlds.played)) == 2


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"sets": ["core"]}, "Drop --set core"),
        ({"only": ["memory-limit"]}, "Drop --only"),
        ({"repeat": 2}, "Drop --repeat"),
        ({"count": 0}, "from 1 to 1,000"),
        ({"max_level": 0}, "--max-level must be"),
        ({"level": 0}, "--level must be"),
        ({"level": 6, "max_level": 4}, "starts at level 6"),
        ({"find_level": False, "max_level": 4}, "Add --find-level"),
        ({"candidate": "reference"}, "only the curated"),
        ({"candidate": "oracle:restart"}, "oracle:up-to-2"),
    ],
)
def test_bad_options_name_the_fix(asked, message):
    with pytest.raises(UsageError, match=message):
        make_plan(RunRequest(**{"find_level": True} | asked))
