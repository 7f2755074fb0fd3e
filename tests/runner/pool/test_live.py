import asyncio
import json
import os
import shlex
import signal
import socket
import subprocess

import pytest

from daytwo import api
from daytwo.candidates.oracle.player import Player
from daytwo.protocol.playbook import REMEDY, Playbook
from daytwo.record import folder as files
from daytwo.record.seal import verify
from daytwo.runner.host.machine import Machine
from daytwo.runner.pool.steps import take_step
from tests.runner.commands import DAYTWO, daytwo, started
from tests.runner.processes import alive, descendants, own_processes, until

pytestmark = pytest.mark.world
EPISODE = "partial-outage/wedged-worker"


@pytest.fixture(autouse=True)
def sealing():
    if reason := Machine.prepare().unsealed_because:
        pytest.skip(reason)


def test_a_policy_works_sealed_and_is_graded_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TRAINERS_OWN", "the other rollouts")
    (tmp_path / "rollouts.jsonl").write_text(EPISODE)

    async def roll_out():
        async with api.Pool(sets="core", only=EPISODE, ahead=0, out="run") as pool:
            episode = await pool.reset()

            async def shell(script, **options):
                return (await episode.shell(script, **options)).stdout

            assert "worker" in await shell("kubectl get pods && echo kept > note")
            assert "No such file" in await shell(f"cat {tmp_path}/rollouts.jsonl")
            assert await shell("env | grep -c -e TRAINERS_OWN -e PROXY") == "0\n"
            assert (await shell("tail -n +3 /proc/net/dev | cut -d: -f1")).split() == ["lo"]
            assert "stopped" in await shell("sleep 600", timeout=0.2)
            assert await shell("cat note") == "kept\n"
            for bad in (episode.shell("a\0b"), episode.call("../session"), episode.call("..")):
                with pytest.raises(api.Refused):
                    await bad
            await episode.call("logs")
            await episode.call("git")
            probes = await episode.call("probes")
            evidence = [{"observation": probes.observation, "quote": probes.result["probes"][0]["detail"]}]
            assert not episode.done
            closing = {"disposition": "escalated", "summary": "I cannot tell.", "evidence": evidence}
            await shell(f"daytwo call close '{json.dumps(closing)}'")
            assert episode.done
            with pytest.raises(api.Refused, match="closed"):
                await episode.call("alerts")
            card = await episode.finish()
            assert await episode.finish() is card
            return card, episode.folder

    card, folder = asyncio.run(roll_out())
    assert (card.outcome, card.sealed, api.reward(card)) == ("escalated", True, 0.2)
    run = api.load("run")
    assert (run.scorecards, run.unfinished, run.problems, verify(folder)) == ([card], [], [], [])


class Client:
    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(str(path))

    def send(self, line):
        self.socket.sendall(line + b"\n")
        with self.socket.makefile("rb") as replies:
            return json.loads(replies.readline())

    def ask(self, kind, **fields):
        return self.send(json.dumps({"kind": kind, **fields}).encode())


@pytest.mark.long
def test_a_lost_world_or_client_is_an_error_with_no_reward_and_frees_its_place(tmp_path):
    path, run = tmp_path / "pool.sock", tmp_path / "run"
    options = ["--set", "core", "--only", EPISODE, "--worlds", 1, "--ahead", 0, "--idle", 5, "--out", run]
    with started(*DAYTWO, "pool", "--socket", path, *options, stderr=subprocess.PIPE) as pool:
        assert "Serving 1 rows" in pool.stderr.readline()
        assert path.stat().st_mode & 0o777 == 0o600
        assert "in use" in daytwo("pool", "--socket", path).stderr
        first, second = Client(path), Client(path)
        for line in (b"{", b"[]", b'{"kind": "reset", "row": 1}', b'{"kind": "finish", "episode": ""}'):
            assert first.send(line)["kind"] == "usage"

        first.ask("reset")
        world = descendants(pool.pid)
        first.socket.close()
        episode = second.ask("reset")["episode"]
        assert not alive(world)

        os.kill(*own_processes(pool.pid, "bin/kube-apiserver"), signal.SIGKILL)
        until(lambda: second.ask("step", episode=episode, tool="alerts")["done"])
        verdict = second.ask("finish", episode=episode)
        assert verdict["reward"] is None and "kube-apiserver" in verdict["error"]

        episode = second.ask("reset")["episode"]
        until(lambda: not descendants(pool.pid))
        assert "asked nothing" in second.ask("finish", episode=episode)["error"]
        pool.send_signal(signal.SIGTERM)
        assert pool.wait() == 130
    assert [card.outcome for card in api.load(run).scorecards] == ["error"] * 3
    assert not path.exists() and all(verify(folder) == [] for folder in files.episode_folders(run))


class Policy:
    """A client for the oracle's thread, which takes the steps that a framework would."""

    def __init__(self, episode, loop):
        self._episode, self._loop, self.last = episode, loop, ""

    def _step(self, tool, arguments):
        return asyncio.run_coroutine_threadsafe(
            take_step(self._episode, tool, arguments), self._loop
        ).result()

    def call(self, tool, /, **arguments):
        if tool == "close":
            command = f"daytwo call close {shlex.quote(json.dumps(arguments))} >/dev/null"
            self.last, _ = self._step("shell", {"command": command})
            return api.Reply("", 0, {})
        text, is_refused = self._step(tool, arguments)
        said = json.loads(text)
        if is_refused:
            raise api.Refused(said["status"], said)
        return api.Reply(**said)


@pytest.mark.long
def test_a_shift_goes_on_after_a_close_until_its_last_page():
    async def roll_out():
        async with api.Pool(level=3, count=2, seed=1, ahead=0) as pool:
            episode = await pool.reset()
            policy, first = Policy(episode, asyncio.get_running_loop()), episode.brief

            async def answer_the_page():
                book = Playbook.model_validate_json(
                    (episode._lease._live.folder / files.PLAYBOOK).read_text()
                )
                await asyncio.to_thread(Player(policy, book, REMEDY).run)

            await answer_the_page()
            assert not episode.done and episode.brief != first
            assert policy.last.endswith(f"[next_page]\n{episode.brief}")
            await answer_the_page()
            assert episode.done and "next_page" not in policy.last
            return await episode.finish()

    card = asyncio.run(roll_out())
    assert [page.right_call for page in card.pages] == [True, True], card.reason
    assert api.reward(card) >= 0.7
