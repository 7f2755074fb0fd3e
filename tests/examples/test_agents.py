from pathlib import Path

import pytest

from tests.candidates.episodes import play
from tests.llm.hosting import use_provider
from tests.llm.provider_server import ProviderServer, Reply

pytestmark = pytest.mark.world


@pytest.fixture(autouse=True)
def in_the_checkout(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])


def test_the_shell_agent_passes_by_handing_over(tmp_path):
    played = play(tmp_path, command=["sh", "examples/agents/shell_agent.sh"])
    assert (played.card.outcome, played.card.passed, played.card.right_call) == ("escalated", True, False), (
        played.log
    )


def test_the_preset_starts_the_openai_agent_and_its_providers_outage_is_an_error(tmp_path, monkeypatch):
    probing = Reply(thinking="Look first.", tool_calls=(("probes", {}),))
    with ProviderServer(Reply("Hello"), probing, Reply("overloaded", status=503)) as server:
        use_provider(monkeypatch, server)
        played = play(tmp_path, candidate="examples/agents/my-agent.toml", model="openai:gpt-6.1-sol")
    assert played.tools == ["probes"], played.log
    assert played.card.usage.model_calls == 1
    assert played.card.outcome == "error" and "overloaded" in played.card.reason
