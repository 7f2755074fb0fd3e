"""Fixtures for a browser, and for a live world. Mark a test that needs a world with `@pytest.mark.world`."""

import contextlib
import shutil

import pytest


@pytest.fixture(scope="session", autouse=True)
def signing_key_of_the_tests(tmp_path_factory):
    """Keeps the tests from making or using the developer's own key."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DAYTWO_SIGNING_KEY", str(tmp_path_factory.mktemp("key") / "signing.key"))
        yield


def _opener():
    from daytwo import api

    with contextlib.ExitStack() as opened:
        yield lambda prefix, seed=1, **options: opened.enter_context(
            api.open_episode(prefix, seed=seed, **options)
        )


@pytest.fixture
def open_episode():
    """`open_episode("bad-deploy/...", protocol="open")` gives an `api.Episode` that ends with the test."""
    yield from _opener()


@pytest.fixture(scope="module")
def open_shared_episode():
    """The same, for a module's own fixture, so that its tests share one world."""
    yield from _opener()


@pytest.fixture(scope="module")
def browser():
    """For one module only: while Playwright runs, no other test could start an event loop."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("chromium is not on PATH")
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program,
            args=["--disable-gpu", "--disable-quic", "--disable-background-networking"],
        )


@pytest.fixture
def page(browser):
    """Fails the test on any console error or uncaught exception."""
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    page, errors = context.new_page(), []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    yield page
    context.close()
    assert errors == []
