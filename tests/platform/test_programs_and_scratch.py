import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
import rattler

from daytwo.errors import UsageError
from daytwo.platform.errors import WorldError
from daytwo.platform.host import scratch
from daytwo.platform.programs import installation
from daytwo.platform.programs.server import Server


@pytest.fixture
def installs(tmp_path, monkeypatch):
    """An empty cache, and a channel that fails once for each exception put in the list."""
    outcomes = []
    monkeypatch.setenv("DAYTWO_CACHE_DIR", str(tmp_path / "cache"))

    async def solve(*_, **__):
        return []

    async def install(records, prefix, **_):
        prefix.mkdir()
        (prefix / f"attempt-{len(outcomes)}").touch()
        await asyncio.sleep(0.05)
        if outcomes and isinstance(outcomes[-1], Exception):
            outcomes.append("failed")
            raise outcomes[-2]
        outcomes.append("installed")

    monkeypatch.setattr(rattler, "solve", solve)
    monkeypatch.setattr(rattler, "install", install)
    monkeypatch.setattr(installation.toolbox, "assemble", lambda prefix: None)
    return outcomes


def test_a_failed_download_says_what_to_do_and_the_next_starts_clean(installs):
    installs.append(ConnectionError("connection reset"))
    with pytest.raises(UsageError, match=r"(?s)connection reset.*run the command again"):
        installation.ensure(progress=False)
    assert installation.installed() is None
    prefix = installation.ensure(progress=False).prefix
    assert [path.name for path in prefix.glob("attempt-*")] == ["attempt-2"]


def test_two_first_runs_at_once_fetch_once(installs):
    with ThreadPoolExecutor(4) as pool:
        assert len({found.prefix for found in pool.map(installation.ensure, [False] * 4)}) == 1
    assert installs == ["installed"]


def test_clearing_the_cache_forgets_the_programs(installs):
    prefix = installation.ensure(progress=False).prefix
    installation.clear()
    assert installation.installed() is None
    assert not prefix.exists()


def test_other_systems_are_pointed_to_a_container(monkeypatch):
    monkeypatch.setattr(installation.sys, "platform", "darwin")
    with pytest.raises(UsageError, match="container"):
        installation.ensure()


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
