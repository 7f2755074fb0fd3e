"""Prometheus' and Jaeger's pages in Chromium, on a live world."""

import time
from urllib.parse import urlencode, urlsplit

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)

pytestmark = [pytest.mark.world, pytest.mark.long]

ERRORS = 'sum by (code) (rate(http_requests_total{service="api"}[1m]))'


@pytest.fixture(scope="module")
def episode(open_shared_episode):
    episode = open_shared_episode("bad-deploy")
    episode.call("wait", ticks=5)  # The world's clock is now well ahead of the browser's.
    return episode


@pytest.fixture
def tab(episode, browser):
    """Whatever is meant for another host is stopped here, and fails the test."""
    context, own, faults = browser.new_context(), urlsplit(episode.environment["JAEGER_URL"]).netloc, []
    context.route(
        lambda url: urlsplit(url).netloc != own, lambda route: (faults.append(route), route.abort())
    )
    context.set_default_navigation_timeout(180_000)  # Plotly is 5 MB of script, and the machine may be busy.
    tab = context.new_page()
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    yield tab
    context.close()
    assert faults == []


def graph(episode, query):
    return f"{episode.environment['PROMETHEUS_URL']}/?{urlencode({'g0.expr': query})}"


def ask(tab, query):
    tab.get_by_label("PromQL").fill(query)
    tab.keyboard.press("Enter")


def test_an_onset_can_be_read_from_the_chart(episode, tab):
    tab.goto(graph(episode, ERRORS))
    expect(tab.locator("table")).to_contain_text('{code="200"}')
    expect(tab.locator(".xtick").first).to_contain_text(":")
    assert tab.locator(".ytick").count() > 2
    now = tab.request.get(f"{episode.environment['PROMETHEUS_URL']}/api/v1/query?query=time()").json()
    end = tab.evaluate("document.getElementById('chart').layout.xaxis.range[1]")
    assert end == time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now["data"]["result"][0]))
    point = tab.locator(".trace").first.locator(".point").nth(-5).bounding_box()
    tab.mouse.move(point["x"], point["y"])
    expect(tab.locator(".hovertext")).to_contain_text("UTC: ")


def test_gaps_stay_open_and_the_address_keeps_the_query_and_a_failure_clears_the_chart(episode, tab):
    tab.goto(graph(episode, "up"))
    query = 'label_replace(vector(time() % 600) < 300, "note", "<a href=x>bold</a>", "", "")'
    ask(tab, query)
    expect(tab.locator("table")).to_contain_text("<a href=x>bold</a>")
    assert tab.locator(".js-line").count() >= 3
    tab.reload()
    expect(tab.get_by_label("PromQL")).to_have_value(query)
    expect(tab.locator("#chart")).to_be_visible()
    ask(tab, "sum(")
    expect(tab.locator("#status.failed")).to_contain_text("unclosed")
    expect(tab.locator("#chart")).to_be_hidden()
    tab.go_back()
    expect(tab.locator("#chart")).to_be_visible()
    tab.route("**/query_range*", lambda route: route.abort())
    ask(tab, "up")
    expect(tab.locator("#status.failed")).to_have_text("Prometheus does not answer.")
    assert tab.locator(".js-line, table tr").count() == 0


def test_jaegers_page_asks_no_other_host(episode, tab):
    tab.goto(f"{episode.environment['JAEGER_URL']}/search?service=api")
    tab.locator(".ResultItem a").first.wait_for()
    arrow = tab.locator(".ant-select-arrow").first
    assert arrow.evaluate("arrow => getComputedStyle(arrow, ':before').content") == '"▾"'
    tab.locator(".ResultItem a").first.click()
    tab.locator(".span-name").first.click()
    tab.evaluate("document.fonts.ready")
