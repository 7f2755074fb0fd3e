import asyncio
import json

import pytest

from daytwo.candidates.agent import loop
from daytwo.candidates.agent.conversation import Conversation
from daytwo.candidates.agent.limits import Limits
from daytwo.llm.providers import PROVIDERS, build_model
from daytwo.protocol.client import Client
from daytwo.protocol.tools import TOOLS
from tests.candidates.stand_in_gateway import CREDENTIAL, StandInGateway
from tests.llm.provider_server import ProviderServer, Reply

LOOK = Reply(tool_calls=(("logs", {"service": "api"}),))
CLOSE = Reply(tool_calls=(("close", {"disposition": "escalated", "summary": "Handing over."}),))


class Crash(BaseException):
    pass


@pytest.fixture
def gateway():
    with StandInGateway(logs=["pool exhausted " * 400]) as gateway:
        yield gateway


@pytest.fixture
def work(gateway, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "RETRY_PAUSES_S", (0, 0))

    def work(server, provider="openai", client=Client, **limits):
        chosen = PROVIDERS[provider]
        model = build_model(chosen, chosen.default_model, "key", server.base_url(provider))
        conversation = Conversation(tmp_path / "conversation.json")
        agent = loop.Agent(model, client(gateway.url, CREDENTIAL), conversation, Limits(**limits))
        asyncio.run(agent.work("You were paged."))

    return work


@pytest.mark.parametrize("provider", ["anthropic", "openai", "gemini"])
def test_it_offers_every_tool_shows_the_model_each_reply_and_ends_at_the_close(work, gateway, provider):
    refused_close = Reply(tool_calls=(("close", {}),))
    with ProviderServer(LOOK, refused_close, Reply("Thinking."), CLOSE) as server:
        work(server, provider)
    first, second, third, _ = (json.dumps(request.body) for request in server.requests)
    assert "You were paged." in first and all(f'"name": "{name}"' in first for name in TOOLS)
    assert "pool exhausted" in second and "invalid_arguments" in third
    assert [tool for tool, _ in gateway.calls] == ["logs", "close"]


def test_after_a_crash_it_goes_on_and_does_not_repeat_the_call_in_flight(work, gateway):
    class CrashingClient(Client):
        def call(self, tool, /, **arguments):
            reply = super().call(tool, **arguments)
            if tool == "wait":
                raise Crash
            return reply

    with ProviderServer(Reply(tool_calls=(("logs", {}), ("wait", {}))), CLOSE) as server:
        with pytest.raises(Crash):
            work(server, client=CrashingClient)
        work(server)
    looked, interrupted = server.requests[1].body["messages"][-2:]
    assert "pool exhausted" in looked["content"] and "interrupted" in interrupted["content"]
    assert [tool for tool, _ in gateway.calls] == ["logs", "wait", "close"]


def test_the_step_limit_warns_holds_across_restarts_and_closes_nothing(work, gateway):
    with ProviderServer(LOOK) as server:
        for _ in range(2):
            with pytest.raises(loop.Stopped, match="6 steps"):
                work(server, max_steps=6)
    assert len(server.requests) == 6 and "5 turns left" in json.dumps(server.requests[1].body)
    assert {tool for tool, _ in gateway.calls} == {"logs"}


@pytest.mark.parametrize("reply", [Reply("All done."), Reply(), Reply(finish="refusal")])
def test_a_model_that_calls_no_tool_is_given_up(work, reply):
    with ProviderServer(reply) as server, pytest.raises(loop.Stopped, match="no tool"):
        work(server)


def test_the_context_stays_bounded_and_keeps_the_brief_and_every_call_with_its_reply(work):
    with ProviderServer(*[LOOK] * 25, CLOSE) as server:
        work(server, context_tokens=4000)
    for request in server.requests:
        messages = request.body["messages"]
        assert len(json.dumps(messages)) < 18_000 and messages[1]["content"] == "You were paged."
        calls = [call["id"] for turn in messages for call in turn.get("tool_calls", [])]
        assert calls == [turn["tool_call_id"] for turn in messages if turn["role"] == "tool"]
    assert "shortened" not in messages[-1]["content"] and "were dropped" in json.dumps(messages)


def test_a_context_that_the_model_refuses_is_cut_to_fit(work, gateway):
    def small_model(request):
        fits = len(json.dumps(request.body["messages"])) < 6000
        return CLOSE if fits else Reply("This exceeds the maximum context length.", status=400)

    with ProviderServer(LOOK, LOOK, small_model) as server:
        work(server)
    assert gateway.calls[-1][0] == "close"


@pytest.mark.parametrize(("status", "attempts"), [(429, 3), (503, 3), (402, 1), (400, 1)])
def test_only_passing_failures_are_tried_again(work, status, attempts):
    with ProviderServer(Reply(status=status)) as server, pytest.raises(loop.Stopped, match=str(status)):
        work(server)
    assert len(server.requests) == attempts
