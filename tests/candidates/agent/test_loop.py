import asyncio
import dataclasses
import json

import pytest

from daytwo.candidates.agent import __main__ as start
from daytwo.candidates.agent import loop
from daytwo.candidates.agent.conversation import Conversation
from daytwo.candidates.agent.limits import Limits
from daytwo.candidates.catalogue import launch
from daytwo.llm.providers import parse_model
from daytwo.protocol.client import Client
from daytwo.protocol.tools import TOOLS
from tests.candidates.stand_in_gateway import CREDENTIAL, StandInGateway
from tests.llm.hosting import use_provider
from tests.llm.provider_server import ProviderServer, Reply
from tests.llm.refused import NO_QUOTA, gemini_limit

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

    def work(server, model="URL#local", client=Client, **limits):
        model = model.replace("URL", server.base_url("openai"))
        choice = parse_model(model)
        use_provider(monkeypatch, server)
        chosen = {"DAYTWO_MODEL_PROVIDER": choice.provider.protocol, "DAYTWO_MODEL_NAME": choice.name}
        for name, value in (chosen | launch("agent", model, []).environment).items():
            monkeypatch.setenv(name, value)
        conversation = Conversation(tmp_path / "conversation.json")
        agent = loop.Agent(
            start.chosen_model(), client(gateway.url, CREDENTIAL), conversation, Limits(**limits)
        )
        asyncio.run(agent.work("You were paged."))

    return work


@pytest.mark.parametrize("provider", ["anthropic", "openai", "gemini", "URL#local"])
def test_it_offers_every_tool_shows_the_model_each_reply_and_ends_at_the_close(work, gateway, provider):
    refused_close = Reply(tool_calls=(("close", {}),))
    with ProviderServer(LOOK, refused_close, Reply("Thinking."), CLOSE) as server:
        work(server, provider)
    first, second, third, _ = (json.dumps(request.body) for request in server.requests)
    assert "You were paged." in first and all(f'"name": "{name}"' in first for name in TOOLS)
    assert "pool exhausted" in second and "invalid_arguments" in third
    assert [tool for tool, _ in gateway.calls] == ["logs", "close"]


def test_in_a_shift_it_goes_on_with_the_next_page_and_has_its_steps_again(work, gateway):
    replies = iter([{"next_page": "TaxErrors is firing."}, {}])
    gateway.results["close"] = lambda arguments: next(replies)
    with ProviderServer(LOOK, CLOSE, LOOK, CLOSE) as server:
        work(server, max_steps=2)
    assert "TaxErrors is firing." in json.dumps(server.requests[2].body)
    assert [tool for tool, _ in gateway.calls] == ["logs", "close", "logs", "close"]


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


@pytest.mark.filterwarnings("ignore:.*thinking block")
@pytest.mark.parametrize("model", ["anthropic", "openai", "gemini"])
def test_a_trimmed_history_with_reasoning_is_one_that_the_provider_takes(work, gateway, model):
    with ProviderServer(*[dataclasses.replace(LOOK, thinking="The pool, I think.")] * 5, CLOSE) as server:
        work(server, model, context_tokens=7000)
    assert gateway.calls[-1][0] == "close" and "shortened" in json.dumps(server.requests[-1].body)


@pytest.mark.parametrize("model", ["anthropic", "openai", "gemini"])
@pytest.mark.parametrize("text", ["", "\n\n"])
def test_a_turn_spent_on_thinking_is_not_replayed_and_the_model_is_told(work, model, text):
    with ProviderServer(LOOK, Reply(text, thinking="Or else the", finish="length"), CLOSE) as server:
        work(server, model)
    last = json.dumps(server.requests[-1].body)
    assert not server.refusals and "Or else the" not in last and "ran out of tokens" in last


def test_a_model_that_only_thinks_is_given_up_with_advice(work):
    thinking = Reply(thinking="Or", finish="length")
    with ProviderServer(thinking) as server, pytest.raises(loop.Stopped, match="Raise --output-tokens"):
        work(server, "anthropic")


@pytest.mark.parametrize(
    ("model", "limit", "refusals"),
    [
        ("URL#mistral-large-latest", "max_tokens", 0),
        ("URL#gpt-5.4-mini", "max_completion_tokens", 1),
        ("URL#gpt-6.1-sol", "max_output_tokens", 0),
        ("URL#gpt-9", "max_output_tokens", 2),
        ("URL#gpt-5.5-pro", "max_output_tokens", 1),
        ("openai:gpt-6.1-sol", "max_output_tokens", 0),
        ("openai:mistral-large-latest", "max_tokens", 1),
    ],
)
def test_it_finds_the_form_that_the_server_takes_and_keeps_to_it(work, model, limit, refusals):
    with ProviderServer(LOOK, CLOSE) as server:
        work(server, model, max_steps=6)
    last = server.requests[-1].body
    assert (last[limit], len(server.refusals)) == (8192, refusals) and "5 turns left" in json.dumps(last)


@pytest.fixture
def pauses(monkeypatch):
    taken = []

    async def sleep(seconds):
        taken.append(seconds)

    monkeypatch.setattr(loop, "sleep", sleep)
    return taken


@pytest.mark.parametrize(
    ("model", "reply"),
    [
        ("anthropic", Reply(status=429, retry_after="37")),
        ("openai", Reply(status=503, retry_after="37")),
        ("gemini", gemini_limit("Minute", "37s")),
    ],
)
def test_it_waits_as_long_as_the_provider_asks(work, pauses, model, reply):
    with ProviderServer(reply, CLOSE) as server:
        work(server, model)
    assert pauses == [37]


@pytest.mark.parametrize(
    ("model", "reply"),
    [
        ("anthropic", Reply(status=429, retry_after="3600")),
        ("openai", NO_QUOTA),
        ("gemini", gemini_limit("Day")),
    ],
)
def test_it_does_not_wait_for_a_limit_that_will_not_pass(work, pauses, model, reply):
    with ProviderServer(reply) as server, pytest.raises(loop.Stopped, match="429"):
        work(server, model)
    assert pauses == []
