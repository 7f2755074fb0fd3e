import pytest

from tests.gateway.small_world import SmallWorld
from tests.gateway.watched_world import WatchedWorld


@pytest.fixture
def small(request, tmp_path):
    world = SmallWorld(tmp_path, getattr(request, "param", "full"))
    yield world
    world.stop()


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    """For tests that only look."""
    world = WatchedWorld(tmp_path_factory.mktemp("watched"))
    yield world
    world.stop()
