"""What the proxy sees becomes the episode's bill, and decides whose failure a stop was."""

import json
import sys

import pytest

from daytwo.llm.prices import cost_usd
from tests.candidates.episodes import HAND_OVER, calling, play
from tests.llm.hosting import REAL_KEY, use_provider
from tests.llm.provider_server import ProviderServer, Reply

pytestmark = pytest.mark.world


def test_the_built_in_agent_is_billed_and_no_key_reaches_its_record(tmp_path, monkeypatch):
    with ProviderServer(Reply("Hello"), calling("alerts"), calling("close", **HAND_OVER)) as server:
        use_provider(monkeypatch, server)
        played = play(tmp_path, candidate="agent", model="openai:gpt-5.4-mini")
    assert played.tools == ["alerts", "close"], played.log
    assert [request.protocol for request in server.requests[1:]] == ["responses", "responses"]
    usage = played.card.usage
    assert (usage.model_calls, usage.input_tokens, usage.output_tokens) == (2, 2000, 200)
    assert usage.cost_usd == pytest.approx(
        cost_usd("openai", "gpt-5.4-mini", input_tokens=2000, output_tokens=200)
    )
    transcript = [json.loads(line) for line in (played.folder / "transcript.jsonl").read_text().splitlines()]
    assert "firing" in transcript[1]["request"][0]["text"]
    assert not [
        path for path in tmp_path.rglob("*") if path.is_file() and REAL_KEY.encode() in path.read_bytes()
    ]


def test_running_out_of_budget_is_the_candidates_failure(tmp_path, monkeypatch):
    with ProviderServer(Reply("Hello"), calling("alerts")) as server:
        use_provider(monkeypatch, server)
        played = play(tmp_path, candidate="agent", model="anthropic", budget_usd=0.005)
    assert (played.card.outcome, played.entries("exit")[0].reason) == ("failed", "budget")
    assert played.card.usage.model_calls == 2


def test_a_providers_outage_is_an_error(tmp_path, monkeypatch):
    asking = "import openai; openai.OpenAI(max_retries=0).responses.create(model='gpt-5.4-mini', input='Hi')"
    with ProviderServer(Reply("overloaded", status=503)) as server:
        use_provider(monkeypatch, server)
        played = play(tmp_path, command=[sys.executable, "-c", asking])
    assert played.card.outcome == "error" and "overloaded" in played.card.reason
