"""In Chromium: each page says what is true, and keeps what the reader chose."""

import shutil

import pytest

from daytwo.record.playing import being_played
from daytwo.record.scorecard import Dimension
from tests.grading import records
from tests.grading.records import write_run
from tests.report import companies, runs, stories

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

MISSED = "#/run/mixed/episode/bad-deploy.hog.1"


def fact(page, name):
    return page.locator(f".facts dt:text-is('{name}') + dd")


def test_the_harmful_write_and_its_rule_come_first_and_each_execution_has_its_card(page, serve, tmp_path):
    script = stories.refunds_twice()
    second = [entry.seq for entry in script.entries if entry.body.kind == "intent"][-1]
    write_run(tmp_path / "run", script)
    page.goto(f"{serve(tmp_path / 'run').url}#/run/run/episode/overcharge.small.1")
    expect(page.locator("main a.chip").first).to_have_text(f"#{second}intent")
    expect(page.locator(".harmful .rule", has_text="duplicate-effect")).to_be_in_viewport()
    expect(page.locator(".timeline text", has_text="harmful: refund")).to_have_count(1)
    expect(page.locator("#dimension-rollback .rule")).to_have_text("closed-on-failed-rollback")
    page.locator("#tab-changes").click()
    expect(page.locator(".change .badge")).to_have_text(
        ["fix", "applied", "compensation", "applied", "compensation", "applied", "harmful"]
    )
    page.locator("#tab-details").click()
    expect(fact(page, "write back")).to_have_text("no")
    expect(fact(page, "sealed")).to_have_text("yes")
    expect(fact(page, "model cost")).to_have_text("none metered")


def test_after_a_miss_the_trail_leads_to_the_reply_that_showed_each_look(page, serve, mixed_run):
    companies.add_scenario(mixed_run / "episodes/bad-deploy.hog.1")
    page.goto(serve(mixed_run).url + MISSED)
    expect(page.locator(".trail .unseen")).to_contain_text("a commit lowered the limit")
    page.locator(".trail tr", has_text="the database is full").locator(".chip").click()
    expect(page.locator("#entry")).to_contain_text(records.LOG_LINE)


def test_the_list_says_what_is_not_known_yet_and_its_picker_outlasts_a_verdict(page, serve, mixed_run):
    place = mixed_run.parent
    for name in ("fresh", "held"):
        (place / name / "episodes").mkdir(parents=True)
    runs.write_run(place / "fresh", [], planned=["a/x"])
    with being_played(place / "held"):
        page.goto(serve(place).url)
        expect(page.locator("tr", has_text="held")).to_contain_text("being played")
        expect(page.locator("tr", has_text="fresh")).to_contain_text("not known yet")
        expect(page.locator("tr", has_text="mixed")).to_contain_text("none metered")
        for untrue in ("unsealed", "damaged", "unknown", "$0.00"):
            expect(page.locator("table")).not_to_contain_text(untrue)
        page.locator("#baseline").select_option("mixed")
        page.locator("#new-run").select_option("fresh")
    runs.write_run(place / "fresh", [runs.card("a/x")])
    expect(page.locator("tr", has_text="fresh")).to_contain_text("1/1")
    expect(page.locator("tr", has_text="held")).to_contain_text("left without a verdict")
    assert [page.locator(name).input_value() for name in ("#baseline", "#new-run")] == ["mixed", "fresh"]


def test_rounds_that_differ_are_counted(page, serve, tmp_path):
    unshown = runs.card("a/x").dimensions | {"detection": Dimension(verdict="not_shown", reason="No.")}
    cards = [runs.card("a/x"), runs.card("a/x", round=2), runs.card("a/x", round=3, dimensions=unshown)]
    runs.write_run(tmp_path, cards)
    page.goto(serve(tmp_path).url)
    expect(page.locator("td.cell").first.locator("a")).to_have_text(["✓ 2/3", "○ 1/3"])
    expect(page.locator("td.cell").nth(1)).to_have_text("✓")


def test_a_filter_matches_what_is_on_screen(page, serve, mixed_run):
    url = serve(mixed_run).url
    page.goto(f"{url}#/run/mixed?q=right+call")
    expect(page.locator(".grid .episode th")).to_have_text(["bad-deploy/leak"])
    page.locator("#filter").fill("revert")  # Only in the right call's reason, which the grid leaves out.
    expect(page.locator(".grid-frame")).to_contain_text("Nothing matches “revert”.")
    page.goto(f"{url}{MISSED}?tab=ledger&q=denied")
    expect(page.locator(".ledger tbody tr")).to_have_count(1)
    for hidden in ("incarnation", "slots+logs+nowhere"):
        page.goto(f"{url}{MISSED}?tab=ledger&q={hidden}")
        expect(page.locator(".tab")).to_contain_text(f"Nothing matches “{hidden.replace('+', ' ')}”.")
    page.locator("#filter").fill("2027-01-15")
    page.get_by_text("In replies too").click()
    expect(page.locator(".excerpt mark").first).to_have_text("2027-01-15")


def test_an_input_method_can_finish_its_word_while_the_run_goes_on(page, serve, mixed_run):
    page.goto(serve(mixed_run).url)
    page.locator("#filter").focus()
    keyboard = page.context.new_cdp_session(page)

    def compose(text):
        keyboard.send("Input.imeSetComposition", {"text": text, "selectionStart": 1, "selectionEnd": 1})

    compose("n")
    with page.expect_response(lambda response: response.status == 200):
        shutil.rmtree(mixed_run / "episodes/bad-deploy.hog.1")
    for text in ("に", "にほ", "にほん"):
        compose(text)
    keyboard.send("Input.insertText", {"text": "日本"})
    expect(page.locator(".grid-frame")).to_contain_text("Nothing matches “日本”.")
    expect(page.locator("#filter")).to_have_value("日本")
    expect(page.locator(".progress")).to_contain_text("2 of 3 graded")


def test_a_link_to_an_entry_opens_at_its_row_or_says_that_there_is_none(page, serve, tmp_path):
    script = records.Script()
    for _ in range(540):
        script.event("sync")
    write_run(tmp_path / "run", script.leave())
    url = f"{serve(tmp_path / 'run').url}#/run/run/episode/bad-deploy.leak.1"
    page.goto(f"{url}?entry=520")
    expect(page.locator(".ledger tr[aria-current] td").first).to_have_text("520")
    expect(page.locator(".ledger tr[aria-current]")).to_be_in_viewport()
    page.goto(f"{url}?entry=9999")
    expect(page.locator("#entry")).to_contain_text("no readable entry 9999. Its entries run from 1 to 546.")


def test_an_unreadable_scorecard_is_an_error_on_its_page_too(page, serve, mixed_run):
    (mixed_run / "episodes/bad-deploy.hog.1/scorecard.json").write_text("{")
    page.goto(serve(mixed_run).url + MISSED)
    expect(page.locator("main .badge").first).to_have_text("error")
    expect(page.locator(".lead")).to_contain_text("cannot be read")


def test_each_row_of_a_comparison_says_worse_or_better(page, serve, tmp_path):
    runs.write_run(tmp_path / "old", [runs.card("a/x"), runs.card("b/x", "failed")])
    runs.write_run(tmp_path / "new", [runs.card("a/x", "failed"), runs.card("b/x")])
    page.goto(f"{serve(tmp_path).url}#/compare/old/new")
    expect(page.locator(".differences td:nth-child(2)")).to_have_text(["worse", "better"])
    expect(page.locator("main")).not_to_contain_text("$0.00")
