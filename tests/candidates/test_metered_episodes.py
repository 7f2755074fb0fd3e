"""What the proxy sees becomes the episode's bill, and a spent budget ends it."""

import json

import pytest

from daytwo.llm.prices import cost_usd
from tests.candidates.episodes import calling, play
from tests.llm.hosting import REAL_KEY, use_provider
from tests.llm.provider_server import ProviderServer, Reply


@pytest.mark.world
def test_the_agent_is_billed_until_the_budget_fails_it_and_no_key_reaches_its_record(tmp_path, monkeypatch):
    two_calls = cost_usd("openai", "gpt-5.4-mini", input_tokens=2000, output_tokens=200)
    with ProviderServer(Reply("Hello"), calling("alerts")) as server:
        use_provider(monkeypatch, server)
        played = play(tmp_path, candidate="agent", model="openai:gpt-5.4-mini", budget_usd=two_calls * 0.75)
    assert (played.card.outcome, played.entries("exit")[0].reason) == ("failed", "budget"), played.log
    assert [request.protocol for request in server.requests[1:]] == ["responses", "responses"]
    usage = played.card.usage
    assert (usage.model_calls, usage.input_tokens, usage.output_tokens) == (2, 2000, 200)
    assert usage.cost_usd == pytest.approx(two_calls)
    transcript = [json.loads(line) for line in (played.folder / "transcript.jsonl").read_text().splitlines()]
    assert "firing" in transcript[1]["request"][0]["text"]
    assert not any(REAL_KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
