"""Each preset's own program, where it is installed, in the sandbox and with a scripted model."""

import json
import shutil

import pytest

from daytwo.candidates.presets.preset import BUILT_IN, read_preset
from daytwo.platform.host import isolation
from daytwo.protocol.tools import TOOLS
from tests.candidates.episodes import HAND_OVER, calling, offered_as, play
from tests.llm.hosting import use_provider
from tests.llm.provider_server import ProviderServer, Reply

READ = "kubectl get pods -n shop"
WORKER = "deployment/shop/worker"
RESTART = {"action": {"type": "k8s.restart", "object": WORKER}, "target": WORKER, "undo": "None needed."}
SHELLS = {
    "claude-code": calling("Bash", command=READ),
    "codex": calling("exec_command", cmd=READ),
    # The newest GPT models reach Codex's own tools from JavaScript.
    "codex openai:gpt-6.1-sol": Reply(
        tool_calls=(("exec", f"text(await tools.exec_command({{cmd: '{READ}'}}))"),)
    ),
    "gemini-cli": calling("run_shell_command", command=READ),
    "holmes": calling("bash", command=READ, suggested_prefixes=["kubectl get"]),
}
RUNS = [(name, provider) for name, path in BUILT_IN.items() for provider in read_preset(path).speaks]
RUNS += [("codex", "openai:gpt-6.1-sol"), ("holmes", "openai:gpt-6.1-sol")]


def words_of(node):
    """Every name, choice and line of description in a schema."""
    yield from (*node.get("description", "").splitlines(), *node.get("enum", ()), *node.get("properties", ()))
    for child in (*node.get("properties", {}).values(), *filter(None, [node.get("items")])):
        yield from words_of(child)


@pytest.mark.world
@pytest.mark.parametrize(("name", "model"), RUNS)
def test_it_shows_the_tools_whole_calls_one_runs_kubectl_and_closes(tmp_path, monkeypatch, name, model):
    preset = read_preset(BUILT_IN[name])
    if not shutil.which(preset.command[0]):
        pytest.skip(f"needs {preset.command[0]}: bin/test-outside")
    if refusal := isolation.refusal():
        pytest.skip(refusal)
    monkeypatch.chdir(tmp_path)
    shell = SHELLS.get(f"{name} {model}", SHELLS[name])
    with ProviderServer(
        Reply("Hello"), calling("propose", **RESTART), shell, calling("close", **HAND_OVER), Reply("Done.")
    ) as server:
        use_provider(monkeypatch, server)
        played = play(tmp_path, candidate=name, model=model)
    assert not server.refusals
    assert [tool for tool in played.tools if tool in TOOLS] == ["propose", "close"], played.log[-3000:]
    for tool in TOOLS.values():
        shown = json.dumps(offered_as(server.requests[1], tool.name))
        assert [
            word for word in (tool.summary, *words_of(tool.schema())) if json.dumps(word)[1:-1] not in shown
        ] == []
    assert "obs-" in json.dumps(server.requests[2].body)
    assert "worker-" in json.dumps(server.requests[3].body) and "kubectl" in played.tools
    assert played.card.sealed and played.card.usage.cost_usd > 0
