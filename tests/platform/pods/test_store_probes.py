import asyncio
from types import SimpleNamespace

import pytest

from daytwo.platform.node.probing import Prober
from daytwo.platform.node.visits import Ending
from daytwo.platform.programs.specs import minio, postgres, valkey
from daytwo.platform.stores.stores import Stores


class Named(Stores):
    def __init__(self):
        self.profile = SimpleNamespace(name="app")

    def password(self, _):
        return "hidden"


@pytest.mark.parametrize("store", [postgres.SPEC, valkey.SPEC, minio.SPEC], ids=lambda spec: spec.name)
def test_a_probe_finds_its_store_and_has_no_password(store):
    given = {}

    async def run(*_, more_env, is_probe):
        given.update(more_env)
        return Ending(0)

    prober = Prober(SimpleNamespace(is_real=True), SimpleNamespace(run=run), None, None, None, None, Named())
    assert asyncio.run(prober._try(SimpleNamespace(store=store), {"exec": {"command": ["true"]}})) is None
    assert "hidden" not in given.values()
    assert given.get("PGHOST") == ("localhost" if store is postgres.SPEC else None)
