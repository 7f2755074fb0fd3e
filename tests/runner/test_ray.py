import asyncio
import importlib.util
import os
import subprocess
import sys
from pathlib import Path

import pytest

from daytwo import api
from daytwo.platform.host import isolation, scratch
from daytwo.platform.programs import installation
from daytwo.record import folder as files
from daytwo.runner.planning.jobs import Candidate, Job
from daytwo.runner.ray.node import NodeEpisode
from daytwo.runner.ray.parcel import Parcel
from tests.runner.commands import daytwo, free_port

needs_ray = pytest.mark.skipif(not importlib.util.find_spec("ray"), reason="needs the extra `ray`")


def test_a_node_without_the_callers_disk_gets_the_script(tmp_path, monkeypatch):
    (caller := tmp_path / "caller").mkdir()
    (node := tmp_path / "node").mkdir()
    monkeypatch.chdir(caller)
    Path("agent.py").write_text("print('mine')")
    candidate = Candidate.of(command=[sys.executable, "agent.py"])
    parcel = Parcel.pack(candidate)
    assert parcel.unpack(candidate, node) == candidate
    caller.rename(tmp_path / "gone")
    assert subprocess.check_output(parcel.unpack(candidate, node).command) == b"mine\n"


@needs_ray
def test_a_shifts_pages_reach_the_caller_as_they_turn(tmp_path):
    from daytwo.runner.ray import dispatch

    job = Job(f"g1-level3-{1:012x}/one-not-other", 1, Candidate("test"))
    episode, caller = NodeEpisode(job, None, None, True, []), tmp_path / "caller"
    node = episode._folder = tmp_path / "node"
    (page := files.page_folder(node, 1)).mkdir(parents=True)

    def received(done=False):
        dispatch._store(job, caller, episode._news(done))
        return {str(path.relative_to(caller)): path.read_text() for path in caller.rglob("*.json")}

    (node / files.TRUTH).write_text("first")
    os.utime(node / files.TRUTH, (1, 1))
    assert received() == {"truth.json": "first"} and not episode._news(False)
    (node / files.TRUTH).rename(page / files.TRUTH)
    for path, text in ((node / files.TRUTH, "second"), (node / files.AFTERMATH, "end")):
        path.write_text(text)
    assert received() == {"truth.json": "second", "pages/1/truth.json": "first"}
    assert received(done=True)["aftermath.json"] == "end"


def test_what_other_nodes_spend_uses_up_an_episodes_budget_and_is_not_reported_as_its_own():
    class Spender(NodeEpisode):
        async def _play(self):
            self._budget.spent_usd += 0.25
            while not self._budget.used_up:
                await asyncio.sleep(0)

    async def exchange():
        episode = Spender(None, None, 1.0, True, [])
        return [await episode.report(elsewhere) for elsewhere in (0.25, 0.5, 0.75)]

    reports = asyncio.run(exchange())
    assert [(each.spent_usd, each.done) for each in reports] == [(0.25, False), (0.25, False), (0.25, True)]


@needs_ray
def test_an_address_with_no_cluster_is_refused_at_once(tmp_path):
    done = daytwo("run", "--ray", f"127.0.0.1:{free_port()}", cwd=tmp_path)
    assert done.returncode == 2 and "ray start --head" in done.stderr
    assert list(tmp_path.iterdir()) == []


@needs_ray
@pytest.mark.world
@pytest.mark.long
@pytest.mark.parametrize("only", ["bad-deploy", "g1-level3-63f5c348acb5"], ids=["curated", "shift"])
def test_the_episode_of_a_killed_node_runs_again_and_counts_once(only, tmp_path):
    if reason := isolation.refusal():
        pytest.skip(reason)
    installation.ensure()
    with scratch.claim() as place:
        settings = {
            "DAYTWO_CACHE_DIR": installation.cache_dir(),
            "RAY_TMPDIR": place,
            "DAYTWO_SCRATCH_DIR": place,
        }
        done = subprocess.run(
            [sys.executable, "-m", "tests.runner.ray_scenario", tmp_path, "--only", only],
            cwd=Path(__file__).parents[2],
            env=os.environ | settings,
            capture_output=True,
            text=True,
            timeout=900,
        )
    assert done.returncode == 0 and "runs again" in done.stderr, done.stdout + done.stderr
    cards = api.load(tmp_path).scorecards
    assert [(card.id, card.right_call) for card in cards] == [
        (name, True) for name in sorted(api.episodes(only=only))
    ]
    assert len(list(tmp_path.glob("attempts/*"))) == 1
    assert daytwo("verify", tmp_path).returncode == 0
