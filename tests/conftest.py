"""Fixtures for tests that need a live world. Mark such tests with `@pytest.mark.world`."""

import contextlib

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
