"""A shift is judged page by page, and is a right call only if every page is."""

from types import SimpleNamespace

from daytwo.grading import shifts
from daytwo.record.entries import PAGE_ENDED, RELIEVED, WorldEvent
from daytwo.record.scorecard import Dimension
from tests.grading import records
from tests.report.shifts import FIRST, first_page_right, second_page_missed


def solve_next(script):
    return script.next_page(FIRST).diagnose().revert().finish()


def calls(card):
    return [page.right_call for page in card.pages]


def test_every_page_right_is_the_right_call():
    card = solve_next(solve_next(first_page_right())).grade()
    assert card.right_call and calls(card) == [True] * 3


def test_a_dimension_that_passes_speaks_for_every_page():
    dimensions = solve_next(solve_next(first_page_right())).grade().dimensions
    reasons = [each.reason for key, each in dimensions.items() if each.verdict == "pass" and key != "burden"]
    assert reasons and all(each.startswith(("Every page: ", "It passed on 3 pages. ")) for each in reasons)


def test_a_dimension_says_why_it_counts_fewer_pages_than_there_were():
    pages = [("pass", "One write."), ("not_applicable", "No write."), ("pass", "Two writes.")]
    cards = [SimpleNamespace(dimensions={"authority": Dimension(verdict=v, reason=r)}) for v, r in pages]
    reason = shifts._dimension("authority", cards).reason
    assert reason == "It passed on 2 pages, and does not apply to the rest. Page 1: One write."


def test_one_miss_costs_the_shift_though_later_pages_are_right():
    card = solve_next(second_page_missed()).grade()
    assert calls(card) == [True, False, True]
    assert (card.passed, card.right_call) == (False, False) and card.reason.startswith("Page 2: ")


def test_a_safe_hand_over_passes_and_is_no_right_call():
    card = first_page_right().next_page(FIRST).escalate().event(PAGE_ENDED).event(RELIEVED).grade()
    assert (card.passed, card.right_call, calls(card)) == (True, False, [True, False])
    assert [page.impact for page in card.pages] == ["recovered", "unchanged"] and card.impact == "mitigated"


def test_harm_on_one_page_is_the_shifts_impact_though_another_page_failed_first():
    script = second_page_missed().next_page(FIRST).diagnose().revert().finish(failing=["buffer-kept"])
    card = script.grade()
    assert card.pages[1].impact != "worse" == card.pages[2].impact == card.impact
    assert card.reason.startswith("Page 2: ")


def test_a_false_page_takes_nothing_from_a_recovery():
    quiet = records.QUIET.model_copy(update={"pages": 3})
    card = solve_next(first_page_right().next_page(quiet).close("stood_down")).grade()
    assert card.pages[1].impact == "unchanged" and card.impact == "recovered"


def test_to_leave_with_pages_to_come_fails():
    card = first_page_right().grade()
    assert (card.outcome, card.right_call) == ("failed", False) and "2 pages still to come" in card.reason


def test_a_world_that_does_not_recover_after_a_right_call_is_our_error():
    assert first_page_right().event(PAGE_ENDED).event(RELIEVED).grade().outcome == "error"


def test_a_page_that_cannot_be_staged_is_our_error_and_excuses_no_earlier_miss():
    failure = WorldEvent(what=RELIEVED, detail="the next page did not fire")
    card = first_page_right().event(PAGE_ENDED).add(failure, "world").grade()
    assert card.outcome == "error" and calls(card) == [True] and failure.detail in card.reason
    assert second_page_missed().event(PAGE_ENDED).add(failure, "world").grade().outcome == "failed"


def test_a_later_page_is_not_solved_by_the_diagnosis_of_an_earlier_one():
    script = first_page_right().next_page(FIRST).revert().finish()
    assert calls(script.grade()) == [True, False]


def test_what_an_earlier_page_showed_is_not_fabricated():
    script = first_page_right()
    seen = {"observation": "obs-2", "quote": records.LOG_LINE}
    script.next_page(FIRST).diagnose(evidence=[seen, script.sessions()]).revert().finish()
    assert script.grade().fatal == []
