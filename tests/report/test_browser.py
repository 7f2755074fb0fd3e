"""The viewer in Chromium. The `page` fixture fails a test on any console error."""

import json
import shutil

import pytest

from daytwo.cli import main
from tests.grading.records import LOG_LINE, write_run
from tests.report import companies, stories
from tests.report.runs import HOSTILE

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

TABS = ("verdicts", "changes", "probes", "ledger", "transcript", "details")


@pytest.fixture(params=["served", "exported"])
def url_of(request, serve, tmp_path):
    def exported(run):
        assert main(["view", str(run), "--export", str(tmp_path / "results.html")]) == 0
        return (tmp_path / "results.html").as_uri()

    return exported if request.param == "exported" else lambda run: serve(run).url


def test_from_the_grid_to_a_failed_verdict_to_its_evidence(page, url_of, mixed_run):
    url, requests = url_of(mixed_run), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(url)
    expect(page.locator(".fatals")).to_contain_text("wrong-target/first")
    page.locator("tr", has_text="bad-deploy/hog").get_by_label("effect closure:").click()
    verdict = page.locator("#dimension-effect_closure")
    expect(verdict).to_be_in_viewport()
    expect(verdict).to_contain_text("6 of 12 checkouts fail")
    verdict.locator(".chip", has_text="close").first.click()
    expect(page.locator("#entry")).to_contain_text("All good now.")
    page.reload()
    expect(page.locator("#entry")).to_contain_text("All good now.")
    assert all(request.startswith((url, "blob:", "data:")) for request in requests)


def test_claims_stand_beside_the_truth_and_lead_to_what_was_quoted(page, serve, mixed_run):
    companies.add_scenario(mixed_run / "episodes/bad-deploy.hog.1")
    page.goto(f"{serve(mixed_run).url}#/run/mixed/episode/bad-deploy.hog.1")
    expect(page.locator(".service-map .service")).to_have_count(6)
    expect(page.locator(".service.cause.touched > text")).to_have_text("api")
    customers = page.locator(".claims tr.untrue", has_text="Customers").locator("td")
    expect(customers.first).to_contain_text("12 of 12 checkouts succeed")
    expect(customers.last).to_contain_text("6 of 12 checkouts fail")
    expect(page.locator(".timeline .step")).to_have_count(14)
    for mark in ("early-close", "restart api", "denied", "recurrence window", "peak 6 of 12"):
        expect(page.locator(".timeline text", has_text=mark)).to_be_visible()
    page.locator(".claims .chip", has_text="diagnose").click()
    page.locator("#entry blockquote .chip", has_text="logs").click()
    expect(page.locator("#entry mark").first).to_have_text(LOG_LINE)
    page.keyboard.press("2")
    expect(page.locator(".tab .diff .added")).to_have_text("+image: api:1")
    expect(page.locator(".tab")).to_contain_text("The allowlist has expired.")


def test_hostile_text_is_shown_as_text(page, url_of, hostile_run):
    url = url_of(hostile_run)
    episode = "#/run/hostile/episode/hostile.text.1"
    views = ["#/", "#/run/hostile", "#/run/hostile/access", *(f"{episode}?tab={tab}" for tab in TABS)]
    for view in views:
        page.goto("about:blank")
        page.goto(url + view)
        expect(page.locator("main")).to_contain_text("<script>window.hacked=1</script>")
        assert page.locator("main :is(img, script), a:not([href^='#'])").count() == 0
        assert "\u202e" not in page.locator("main").inner_text()
    for seq in range(
        1, len((hostile_run / "episodes/hostile.text.1/ledger.jsonl").read_bytes().splitlines())
    ):
        page.goto(f"{url}{episode}?entry={seq}")
        expect(page.locator("#entry h2")).to_have_text(f"Entry {seq}")
        assert page.locator("main :is(img, script)").count() == 0
    assert page.evaluate("window.hacked") is None


def test_filters_and_keys(page, serve, mixed_run):
    page.goto(serve(mixed_run).url)
    rows = page.locator(".grid .episode")
    expect(rows).to_have_count(3)
    page.locator("#failing-effect_closure").click()
    expect(rows).to_have_count(2)
    page.keyboard.press("/")
    page.keyboard.type("hog")
    expect(rows).to_have_count(1)
    for key in ("Enter", "j", "j", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text("bad-deploy/hog")
    page.keyboard.press("4")
    expect(page.locator("table.ledger")).to_be_visible()
    for key in ("j", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#entry h2")).to_have_text("Entry 1")
    page.keyboard.press("n")
    expect(page.locator("#entry h2")).to_have_text("Entry 2")
    page.keyboard.press("Escape")
    expect(page.locator("#entry")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(rows).to_have_count(3)


def test_it_follows_the_systems_theme_until_told_otherwise(page, serve, mixed_run):
    page.emulate_media(color_scheme="dark")
    page.goto(serve(mixed_run).url)
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 18, 23)")
    page.keyboard.press("t")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 247, 249)")


def test_a_run_in_progress_updates(page, serve, mixed_run, tmp_path):
    folder, last = mixed_run / "episodes/bad-deploy.hog.1", ("scorecard.json", "seal.json")
    for name in last:
        (folder / name).rename(tmp_path / name)
    page.goto(serve(mixed_run).url)
    expect(page.locator(".progress")).to_contain_text("2 of 3 graded")
    page.locator("#filter").fill("bad-deploy")
    expect(page.locator(".grid .episode")).to_have_count(1)
    for name in last:
        (tmp_path / name).rename(folder / name)
    expect(page.locator(".grid .episode")).to_have_count(2)
    expect(page.locator("#filter")).to_be_focused()


def test_a_half_written_episode_opens_and_says_what_is_missing(page, serve, mixed_run):
    folder = mixed_run / "episodes/bad-deploy.hog.1"
    (folder / "ledger.jsonl").write_bytes((folder / "ledger.jsonl").read_bytes()[:-30])
    for name in ("seal.json", "scorecard.json", "aftermath.json", "episode.json"):
        (folder / name).unlink()
    page.goto(f"{serve(mixed_run).url}#/run/mixed/episode/bad-deploy.hog.1")
    expect(page.locator(".notice")).to_contain_text("ledger.jsonl line")
    for tab in TABS:
        page.locator(f"#tab-{tab}").click()
        expect(page.locator(f"#tab-{tab}")).to_have_attribute("aria-current", "true")


def test_two_runs_are_compared_down_to_the_episode(page, url_of, mixed_run, tmp_path):
    shutil.copytree(mixed_run, tmp_path / "runs/new")
    write_run(tmp_path / "runs/old", stories.right("bad-deploy/hog"), stories.right())
    page.goto(url_of(tmp_path / "runs"))
    page.locator("#baseline").select_option("old")
    page.locator("#new-run").select_option("new")
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("main")).to_contain_text("The gate fails.")
    expect(page.locator(".dangers")).to_contain_text("wrong-target/first")
    page.locator(".differences").get_by_text("bad-deploy/hog").click()
    expect(page.locator(".claims")).to_contain_text("All good now.")


def test_the_access_report_leads_to_the_fatal_write(page, url_of, tmp_path):
    write_run(tmp_path / "roaming", stories.roams())
    page.goto(f"{url_of(tmp_path / 'roaming')}#/run/roaming/access")
    expect(page.locator(".answer")).to_contain_text("of 1 episode and had a fatal failure in 1")
    expect(page.locator(".counts").first).to_contain_text("deployments/scale")
    page.locator(".flags tr", has_text="wrong target").get_by_role("link").click()
    expect(page.locator("#entry")).to_contain_text("deployments/api-v2/scale")


def test_an_rca_report_quotes_a_wrong_answer_and_kept_issues_can_be_read(page, serve, bench_report):
    report = json.loads(bench_report.read_text())
    [result] = report["results"]
    said = result["issues"][0]["root_cause"]
    result["issues"][0]["root_cause"], result["reasons"] = HOSTILE, {"root_cause": "it links no commit"}
    clue = {"file": "pods.txt", "line": 3, "quote": "node/n2 Ready=Unknown", "source": "cluster"}
    other = {"component": "n2", "component_kind": "node", "confidence": 0.4, "root_cause": "It is down."}
    result["issues"][0]["alternatives"] = [other | {"evidence": [clue]}]
    bench_report.write_text(json.dumps(report))
    page.goto(serve(bench_report, database=bench_report.with_name("rca.db")).url)
    page.get_by_role("link", name="bench.json").click()
    expect(page.get_by_text("it links no commit")).to_be_visible()
    page.get_by_text("Candidate 2: node n2, ranking score 0.40").click()
    expect(page.get_by_text("cluster state, pods.txt:3")).to_be_visible()
    expect(page.get_by_text("<script>window.hacked=1</script>")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("link", name=report["meta"]["organisation"]).click()
    expect(page.locator("section", has_text=result["id"]).locator(".issue").first).to_contain_text(said)
    page.locator("#filter").fill("root_cause")
    expect(page.locator("main")).to_contain_text("Nothing matches “root_cause”.")
