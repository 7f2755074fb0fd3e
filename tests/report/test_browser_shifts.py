"""A shift in Chromium."""

import pytest

from tests.grading.records import write_run
from tests.report import shifts
from tests.report.runs import HOSTILE

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)


def test_a_shift_opens_at_the_missed_page_and_turns_to_any_other(page, serve, tmp_path):
    write_run(tmp_path, shifts.second_page_missed(HOSTILE))
    page.goto(serve(tmp_path).url)
    expect(page.locator(".of-pages .pip")).to_have_text(["✓", "✕"])
    page.locator(".grid .episode th a").click()
    expect(page.locator(".lead").first).to_have_text("1 of 3 pages right. Page 3 was never reached.")
    expect(page.locator(".pages [aria-current] th")).to_have_text("Page 2")
    expect(page.locator(".story")).to_contain_text(shifts.SECOND.story)
    expect(page.locator(".service.cause > text")).to_have_text(["basket", "tax"])
    expect(page.locator(".complications .badge")).to_have_text(["other-people"])
    expect(page.locator(".channel b")).to_have_text(["web-team", "the candidate", "tax-team"])
    expect(page.locator(".channel")).to_contain_text("<script>window.hacked=1</script>")

    page.locator(".trail .chip", has_text="git").click()  # It was made on page 1.
    expect(page.locator("#entry")).to_contain_text("memory: 18Mi")
    expect(page.locator(".pages [aria-current] th")).to_have_text("Page 2")

    page.locator("#page-1").click()
    expect(page.locator(".story")).to_contain_text(shifts.FIRST.story)
    expect(page.locator("#dimension-effect_closure .badge")).to_have_text("pass")
    expect(page.locator(".trail, .channel, .claims .untrue")).to_have_count(0)
    page.locator("#tab-changes").click()
    expect(page.locator(".change h3")).to_have_text(["git.revert on deployment/shop/api"])


def test_a_link_to_an_entry_opens_its_page(page, serve, tmp_path):
    [folder] = write_run(tmp_path / "run", shifts.second_page_missed())
    page.goto(f"{serve(tmp_path / 'run').url}#/run/run/episode/{folder.name}?entry=4")
    expect(page.locator(".pages [aria-current] th")).to_have_text("Page 1")
    expect(page.locator(".ledger tr[aria-current]")).to_be_in_viewport()
