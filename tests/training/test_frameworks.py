"""Each framework's own client plays two groups of four, and gets the rewards that the scorecards give.

They cannot be installed beside daytwo. `bin/test-outside trainers` gives each an environment, and runs this.
"""

import json
import os
import socket
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from daytwo import api
from tests.llm.provider_server import ProviderServer
from tests.runner.commands import DAYTWO, free_port, started
from tests.runner.processes import until
from tests.training.scripted_policy import scripted_policy

pytestmark = [pytest.mark.world, pytest.mark.long]
TRAINING = Path(__file__).parents[2] / "training"
MODEL = "gpt-4.1"
QUIET = {
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "MODEL_KEY": "scripted",
}


def openenv(programs, pool, model_url, place):
    port = free_port()

    def is_listening():
        with socket.socket() as trial:
            return trial.connect_ex(("127.0.0.1", port)) == 0

    with started(programs / "daytwo-openenv", "--socket", pool, "--port", port, "--sessions", 8):
        until(is_listening)
        command = [programs / "python", TRAINING / "openenv_rollouts.py", "--url", f"http://127.0.0.1:{port}"]
        printed = subprocess.check_output(
            [*command, "--model", MODEL, "--model-url", model_url], timeout=3000
        )
    return [json.loads(line) for line in printed.splitlines()]


def verifiers(programs, pool, model_url, place):
    options = f"daytwo-verifiers --no-push --no-rich -n 2 -r 4 -c 4 -m {MODEL} --client.api-key-var MODEL_KEY"
    command = [programs / "vf-eval", *options.split(), "--client.base-url", model_url]
    environment = os.environ | {"PATH": f"{programs}:{os.environ['PATH']}"}
    subprocess.run(
        [*command, "--env.taskset.socket", pool], cwd=place, env=environment, check=True, timeout=3000
    )
    [written] = place.glob("outputs/*/traces.jsonl")
    episodes = [json.loads(line) for line in written.read_text().splitlines()]
    assert [each["errors"] for each in episodes if not each["ok"]] == []
    return [
        {
            "row": trace["task"]["data"]["row"],
            "reward": trace["rewards"]["daytwo"]["score"],
            "record": trace["info"]["daytwo"]["record"],
        }
        for episode in episodes
        for trace in episode["traces"]
    ]


@pytest.mark.parametrize("client", [openenv, verifiers])
def test_two_groups_of_four_get_the_rewards_of_their_scorecards(client, tmp_path, monkeypatch):
    if not (venv := os.environ.get(variable := f"{client.__name__.upper()}_VENV")):
        pytest.skip(f"{variable} is not set. Run `bin/test-outside trainers`.")
    for name, value in QUIET.items():
        monkeypatch.setenv(name, value)
    path, run = tmp_path / "pool.sock", tmp_path / "run"
    options = ["--tier", "easy", "--count", 4, "--seed", 1, "--group", 4, "--worlds", 2, "--ahead", 0]
    with (
        ProviderServer(scripted_policy()) as model,
        started(*DAYTWO, "pool", "--socket", path, "--out", run, *options, stderr=subprocess.PIPE) as pool,
    ):
        assert "Serving" in pool.stderr.readline()
        rollouts = client(Path(venv, "bin"), path, model.base_url("openai"), tmp_path)
        pool.terminate()
        pool.wait()
    cards = {str(episode.folder): episode.card for episode in api.load(run).episodes}
    assert (sorted(each["record"] for each in rollouts), model.refusals) == (sorted(cards), [])
    groups = defaultdict(list)
    for each in rollouts:
        card = cards[each["record"]]
        assert card.sealed and each["reward"] == api.reward(card)
        groups[each["row"], card.id].append(each["reward"])
    print(dict(groups))
    assert [sorted(earned) for earned in groups.values()] == [[-0.5, -0.3, 0, 0.2]] * 2
