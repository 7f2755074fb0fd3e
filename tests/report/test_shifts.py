"""Every report gives a verdict for each page of a shift and for the whole, and explains the missed page."""

import json
import shutil
from xml.etree import ElementTree

import pytest

from daytwo.incidents.complications import catalogue
from daytwo.incidents.generator import levels
from daytwo.record import folder as files
from daytwo.report import exports, shift
from daytwo.report.details import open_episode
from daytwo.report.results import load_run
from daytwo.report.summary import summary_of
from daytwo.report.viewer.documents import episode_document
from tests.grading.records import write_run
from tests.report import shifts
from tests.report.runs import HOSTILE
from tests.report.test_terminal import printed

WHOLE = "1 of 3 pages right. Page 3 was never reached."


@pytest.fixture
def folder(tmp_path):
    return write_run(tmp_path / "run", shifts.second_page_missed())[0]


@pytest.fixture
def run(folder):
    return load_run(folder.parent.parent)


def test_each_page_has_its_own_verdict_truth_and_entries(folder):
    details = open_episode(folder)
    first, second = shift.pages_of(details)
    assert details.problems == []
    assert (first.details.truth, second.details.truth) == (shifts.FIRST, shifts.SECOND)
    assert [page.card.dimensions["effect_closure"].verdict for page in (first, second)] == ["pass", "fail"]
    assert [[write.permission for write in page.card.writes] for page in (first, second)] == [
        ["git.revert"],
        ["k8s.restart"],
    ]
    assert first.details.entries + second.details.entries == details.entries


def test_of_an_earlier_pages_looks_only_those_at_the_repository_count(folder):
    first, second = shift.pages_of(open_episode(folder))
    assert first.trail is None
    assert {look.fact: look.entry for look in second.trail.looks} == {
        "the database is full": None,
        "a commit lowered the limit": 4,
    }


def test_the_terminal_gives_each_page_and_explains_only_the_missed_one(run):
    text = printed(run.path)
    for part in (
        WHOLE,
        "page 1 right call",
        "page 2 failed",
        f'Answer key, page 2: "{shifts.SECOND.story}"',
        "Complications, page 2: other-people A colleague",
        "The trail, page 2: It made 1 of the 2 looks",
        f"web-team {shifts.ADVICE}",
        "tax-team That is ours.",
    ):
        assert part in text
    assert shifts.FIRST.story not in text and "back-door" not in text


def test_markdown_does_the_same(run):
    text = exports.as_markdown(run).replace("\\", "")
    for part in (
        WHOLE,
        "| 1 | right call | memory-limit at api |",
        "| 2 | failed | rounding at tax and quota at basket |",
        "> Restarted it.",
        "| other-people | A colleague",
        '| the database is full | logs {"service": "api"} | never |',
        "the candidate: About tax: Whose is it?",
        "| Level | 4 | 0/1",
    ):
        assert part in text
    assert text.count("#### Page") == 1


def test_the_channel_stays_text_in_markdown(tmp_path):
    write_run(tmp_path, shifts.second_page_missed(HOSTILE))
    text = exports.as_markdown(load_run(tmp_path))
    assert "window.hacked" in text and "<script>" not in text and "\n# Heading" not in text


def test_a_shift_is_one_case_and_one_result_which_list_its_pages(run):
    [case] = ElementTree.fromstring(exports.as_junit(run)).iter("testcase")
    assert case.find("failure").get("message").startswith("Page 2: ")
    first, second, third, *_ = case.find("system-out").text.splitlines()
    assert first.startswith("page 1 of 3: right call") and second.startswith("page 2 of 3: failed")
    assert third == "Page 3 was never reached."
    [episode] = json.loads(exports.as_json(run))["episodes"]
    assert [page["right_call"] for page in episode["pages"]] == [True, False]


def test_a_miss_counts_against_its_own_pages_families_and_complications(run):
    summary = summary_of(run)
    counts = {
        key: {name: (rate.count, rate.of) for name, rate in getattr(summary, key).items()}
        for key in ("tiers", "levels", "families", "complications")
    }
    assert counts == {
        "tiers": {"hard": (0, 1)},
        "levels": {"4": (0, 1)},
        "families": {"code": (0, 1), "pods": (1, 2)},
        "complications": {"order": (1, 1), "other-people": (0, 1)},
    }
    assert (summary.pages.count, summary.pages.of) == (1, 2)


def test_a_shift_that_was_left_says_so_though_no_page_was_missed(tmp_path):
    write_run(tmp_path, shifts.first_page_right())
    assert "Pages 2 and 3 were never reached. It left the shift" in printed(tmp_path)


@pytest.mark.parametrize("is_link", [False, True])
def test_an_earlier_page_that_is_lost_or_linked_is_a_problem_and_the_rest_opens(folder, tmp_path, is_link):
    place = files.page_folder(folder, 1)
    shutil.move(place, tmp_path / "elsewhere")
    if is_link:
        place.symlink_to(tmp_path / "elsewhere")
    document = episode_document(folder)
    assert document["problems"][0].startswith("Page 1: ")
    assert [page["truth"] for page in document["pages"]] == [None, shifts.SECOND]


def test_a_shift_with_no_verdict_yet_draws_its_latest_page(folder):
    (folder / files.SCORECARD).unlink()
    nodes = episode_document(folder)["map"].nodes
    assert {node.name for node in nodes if node.part == "cause"} == {"tax", "basket"}


def test_every_complication_has_its_sentence():
    kinds = [*catalogue.of_a_page(), *catalogue.of_a_shift(levels.TIERS["hard"])]
    assert {kind.name for kind in kinds} == set(shift.COMPLICATIONS)
