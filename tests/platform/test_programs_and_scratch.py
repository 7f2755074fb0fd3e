import pytest

from daytwo.platform.errors import WorldError
from daytwo.platform.host import scratch
from daytwo.platform.programs.server import Server


def test_a_sweep_clears_abandoned_scratch_and_spares_what_is_held(tmp_path, monkeypatch):
    monkeypatch.setattr(scratch, "roots", lambda: [tmp_path])
    monkeypatch.setattr(scratch, "choose", lambda: tmp_path)
    (abandoned := tmp_path / f"{scratch.PREFIX}dead").mkdir()
    with scratch.claim() as held:
        scratch.sweep()
        assert held.exists()
        assert not abandoned.exists()
    assert not held.exists()


def test_a_program_that_dies_is_reported_with_the_end_of_its_log(tmp_path):
    server = Server(["/bin/sh", "-c", "echo address in use; exit 3"], tmp_path)
    server.start()
    server.process.wait()
    with pytest.raises(WorldError, match=r"(?s)exited with code 3.*address in use"):
        server.check()
