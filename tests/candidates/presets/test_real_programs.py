"""Each preset's own program, where it is installed, in the sandbox and with a scripted model."""

import json
import shutil

import pytest

from daytwo.candidates.presets.preset import BUILT_IN, read_preset
from daytwo.platform.host import isolation
from daytwo.protocol.tools import TOOLS
from tests.candidates.episodes import HAND_OVER, calling, offered_tools, play
from tests.llm.hosting import use_provider
from tests.llm.provider_server import ProviderServer, Reply

READ = "kubectl get pods -n shop"
SHELLS = {
    "claude-code": calling("Bash", command=READ),
    "codex": calling("exec_command", cmd=READ),
    "gemini-cli": calling("run_shell_command", command=READ),
    "holmes": calling("bash", command=READ, suggested_prefixes=["kubectl get"]),
}


@pytest.mark.world
@pytest.mark.parametrize("name", BUILT_IN)
def test_it_lists_the_tools_calls_one_runs_kubectl_and_closes(tmp_path, monkeypatch, name):
    preset = read_preset(BUILT_IN[name])
    if not shutil.which(preset.command[0]):
        pytest.skip(f"needs `{preset.install}`")
    if refusal := isolation.refusal():
        pytest.skip(refusal)
    monkeypatch.chdir(tmp_path)
    with ProviderServer(
        Reply("Hello"), calling("alerts"), SHELLS[name], calling("close", **HAND_OVER), Reply("Done.")
    ) as server:
        use_provider(monkeypatch, server)
        played = play(tmp_path, candidate=name, model=preset.speaks[0])
    assert [tool for tool in played.tools if tool in TOOLS] == ["alerts", "close"], played.log[-3000:]
    offered = offered_tools(server.requests[1])
    assert all(any(each.endswith(tool) for each in offered) for tool in TOOLS)
    assert "obs-" in json.dumps(server.requests[2].body)
    assert "worker-" in json.dumps(server.requests[3].body) and "kubectl" in played.tools
    assert played.card.sealed and played.card.usage.cost_usd > 0
