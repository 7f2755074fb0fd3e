import pytest

from tests.gateway.small_world import SmallWorld


@pytest.fixture
def small(request, tmp_path):
    world = SmallWorld(tmp_path, getattr(request, "param", "full"))
    yield world
    world.stop()
