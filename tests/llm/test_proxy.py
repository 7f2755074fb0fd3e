"""The providers' own SDKs call through the proxy to a loopback provider."""

import asyncio
import json
import threading

import aiohttp
import pytest
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.exceptions import ModelAPIError
from pydantic_ai.messages import ModelRequest, SystemPromptPart, ToolReturnPart, UserPromptPart

from daytwo.llm.budget import Budget
from daytwo.llm.dialects import gemini
from daytwo.llm.prices import cost_usd
from daytwo.llm.providers import PROVIDERS, build_model
from daytwo.llm.upstreams import URL_VARIABLES
from tests.llm.hosting import REAL_KEY, running_proxy, use_provider
from tests.llm.provider_server import ProviderServer, Reply
from tests.llm.refused import EMPTY_BALANCE, OF_THE_ACCOUNT

CHAT = {"model": "gpt-5.4-mini", "messages": [{"role": "user", "content": "hi"}]}


async def ask(api, variables, messages, streamed):
    provider = PROVIDERS["openai" if api == "responses" else api]
    key, url = variables[provider.key_variable], variables[URL_VARIABLES[provider.name]]
    model = build_model(provider, provider.default_model, key, url, api if api == "responses" else None)
    if not streamed:
        return await model_request(model, messages)
    async with model_request_stream(model, messages) as stream:
        async for _ in stream:
            pass
        return stream.get()


async def post(variables, body=CHAT, path="chat/completions", key=None, headers=()):
    headers = {"authorization": f"Bearer {key or variables['OPENAI_API_KEY']}", **dict(headers)}
    async with (
        aiohttp.ClientSession() as session,
        session.post(f"{variables['OPENAI_BASE_URL']}/{path}", json=body, headers=headers) as reply,
    ):
        return reply.status, await reply.text()


@pytest.fixture
def through_proxy(monkeypatch, tmp_path):
    """Runs `calls(variables)`; gives its result, the ended proxy, the provider and the transcript."""

    def run(replies, calls, model=None, budget=None, **host):
        transcript = tmp_path / "transcript.jsonl"

        async def episode():
            name = model and model.replace("URL", server.base_url("openai"))
            async with running_proxy(transcript, name, budget) as (proxy, variables):
                return await calls(variables), proxy

        with ProviderServer(*replies) as server:
            use_provider(monkeypatch, server)
            for name, value in host.items():
                monkeypatch.setenv(name, value)
            result, proxy = asyncio.run(episode())
        lines = transcript.read_text().splitlines() if transcript.exists() else []
        return result, proxy, server, [json.loads(line) for line in lines]

    return run


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("api", ["anthropic", "openai", "responses", "gemini"])
def test_a_conversation_is_counted_priced_and_transcribed(through_proxy, api, streamed):
    async def calls(variables):
        messages = [ModelRequest([SystemPromptPart("be brief"), UserPromptPart("what broke?")])]
        first = await ask(api, variables, messages, streamed)
        result = ToolReturnPart("logs", "pool empty", first.tool_calls[0].tool_call_id)
        return await ask(api, variables, [*messages, first, ModelRequest([result])], streamed), variables

    replies = [Reply("Looking.", (("logs", {"service": "api"}),)), Reply("The pool.", cached_tokens=800)]
    (last, variables), proxy, server, lines = through_proxy(replies, calls)

    provider = PROVIDERS["openai" if api == "responses" else api]
    prices = [
        cost_usd(
            provider.name, provider.default_model, input_tokens=1000, output_tokens=100, cache_read_tokens=n
        )
        for n in (0, 800)
    ]
    assert last.text == "The pool."
    assert (proxy.usage.model_calls, proxy.usage.input_tokens, proxy.usage.output_tokens) == (2, 2000, 200)
    assert proxy.usage.cost_usd == pytest.approx(sum(prices)) and prices[0] > prices[1] > 0
    assert [request.key for request in server.requests] == [REAL_KEY, REAL_KEY]
    assert REAL_KEY not in str(variables)
    assert lines[0]["request"] == [
        {"role": "system", "text": "be brief"},
        {"role": "user", "text": "what broke?"},
    ]
    assert lines[0]["response"]["text"] == "Looking."
    assert [(call["name"], call["arguments"]) for call in lines[0]["response"]["tool_calls"]] == [
        ("logs", {"service": "api"})
    ]
    assert [(turn["role"], "pool empty" in turn["text"]) for turn in lines[1]["request"]] == [("tool", True)]


def test_a_stream_that_did_not_ask_for_usage_is_counted_and_sees_no_extra_chunk(through_proxy):
    (_, text), proxy, _, _ = through_proxy([Reply("hello")], lambda v: post(v, CHAT | {"stream": True}))
    assert "usage" not in text and text.endswith("data: [DONE]\n\n")
    assert proxy.usage.output_tokens == 100


def test_the_budget_refuses_the_call_after_it_is_spent(through_proxy):
    async def calls(variables):
        return [(await post(variables))[0] for _ in range(3)]

    budget = Budget(0.002)
    statuses, proxy, server, _ = through_proxy([Reply("hello")], calls, budget=budget)
    assert statuses == [200, 200, 402] and len(server.requests) == 2
    assert proxy.exhausted.is_set() and "$0.002" in proxy.stop_reason and proxy.provider_error is None
    assert budget.spent_usd == proxy.usage.cost_usd


def test_an_unknown_price_is_not_zero_and_cannot_slip_past_a_budget(through_proxy):
    _, proxy, server, lines = through_proxy([Reply("hello")], post, model="URL#local")
    assert proxy.usage.cost_usd is None and lines[0]["cost_usd"] is None
    assert server.requests[0].key == ""  # a hosted provider's key is not sent to another server

    (status, text), _, server, _ = through_proxy([Reply("hello")], post, "URL#local", Budget(1))
    assert status == 402 and "DAYTWO_MODEL_PRICE" in text and not server.requests

    _, proxy, _, _ = through_proxy([Reply("hello")], post, "URL#local", Budget(1), DAYTWO_MODEL_PRICE="3, 15")
    assert proxy.usage.cost_usd == pytest.approx(0.0045)


@pytest.mark.parametrize(
    ("statuses", "outage"),
    [([529], True), ([429], True), ([500, 200], False), ([400], False), ([404], False)],
)
def test_only_a_failure_that_stands_and_is_the_providers_is_an_outage(through_proxy, statuses, outage):
    async def calls(variables):
        return [(await post(variables))[0] for _ in statuses]

    seen, proxy, _, _ = through_proxy([Reply("said", status=status) for status in statuses], calls)
    assert seen == statuses
    assert (proxy.provider_error is not None) == outage


@pytest.mark.parametrize(("provider", "reply"), [case[:2] for case in OF_THE_ACCOUNT])
def test_a_refusal_of_the_account_is_not_the_candidates_fault(through_proxy, provider, reply):
    async def calls(variables):
        with pytest.raises(ModelAPIError):
            await ask(provider, variables, [ModelRequest.user_text_prompt("hi")], streamed=False)

    _, proxy, _, _ = through_proxy([reply], calls)
    assert f"{provider} answered {reply.status}: {reply.text[:40]}" in proxy.provider_error


def test_a_candidate_cannot_have_its_own_words_quoted_as_an_outage(through_proxy):
    body = CHAT | {EMPTY_BALANCE.text: 1}
    quoting = Reply(f"{EMPTY_BALANCE.text}: Extra inputs are not permitted", status=400)
    (status, _), proxy, _, _ = through_proxy([quoting], lambda variables: post(variables, body))
    assert (status, proxy.provider_error) == (400, None)


@pytest.mark.parametrize(
    ("said", "outage"), [("Overloaded", True), ("It exceeds the context window.", False)]
)
def test_an_error_behind_a_200_is_an_outage_unless_the_context_is_too_long(through_proxy, said, outage):
    _, proxy, _, _ = through_proxy([Reply(raw=json.dumps({"error": {"message": said}}).encode())], post)
    assert (proxy.provider_error is not None) == outage


def test_codexs_headers_arrive_but_none_that_picks_an_account_or_hides_the_count(through_proxy):
    passed = {"x-openai-internal-codex-responses-lite": "true", "x-codex-turn-state": "7", "session-id": "s"}
    held = {"openai-project": "another", "x-codex-exclude": "usage"}
    _, _, server, _ = through_proxy(
        [Reply("hello")], lambda variables: post(variables, headers=passed | held)
    )
    arrived = server.requests[0].headers
    assert passed.items() <= arrived.items() and not held.keys() & arrived.keys()


def test_a_server_that_refuses_the_proxys_request_for_a_count_gets_the_call_as_it_was_sent(through_proxy):
    body = CHAT | {"model": "mistral-large-latest", "stream": True}
    (status, _), _, server, _ = through_proxy([Reply("hello")], lambda variables: post(variables, body))
    assert (status, server.requests[-1].body) == (200, body)


@pytest.mark.parametrize(
    ("model", "name"),
    [
        ("gemini:g", "gemini/g"),
        ("URL#local", "openai/local"),
        ("URL#gpt-6-sol", "openai/responses/gpt-6-sol"),
    ],
)
def test_litellm_is_told_the_model_and_the_way_to_gemini(through_proxy, model, name):
    async def calls(variables):
        url = f"{variables['GEMINI_API_BASE']}/models/g:generateContent?key={variables['GEMINI_API_KEY']}"
        async with aiohttp.request("POST", url, json={"contents": [{"parts": [{"text": "hi"}]}]}) as reply:
            return reply.status, variables["DAYTWO_MODEL_LITELLM"]

    assert through_proxy([Reply("hello")], calls, model)[0] == (200, name)


def test_a_tools_result_in_litellms_spelling_is_transcribed():
    result = {"function_response": {"name": "logs", "response": {"content": "pool empty"}}}
    (turn,) = gemini.GENERATE.messages({"contents": [{"role": "user", "parts": [result]}]})
    assert turn["role"] == "tool" and "pool empty" in turn["text"]


def test_a_broken_stream_breaks_for_the_candidate_too_and_its_cost_is_unknown(through_proxy):
    async def calls(variables):
        with pytest.raises(aiohttp.ClientPayloadError):
            await post(variables, CHAT | {"stream": True})

    budget = Budget(1)
    _, proxy, _, _ = through_proxy([Reply("hello", break_after=2)], calls, budget=budget)
    assert "connection failed" in proxy.provider_error
    assert proxy.usage.cost_usd is None and budget.spent_usd > 0


def test_a_call_that_the_candidate_abandons_is_still_billed(through_proxy):
    arrived, abandoned = threading.Event(), threading.Event()

    def slow(request):
        arrived.set()
        abandoned.wait(10)
        return Reply("hello")

    async def calls(variables):
        call = asyncio.create_task(post(variables, CHAT | {"stream": True}))
        await asyncio.to_thread(arrived.wait, 10)
        call.cancel()
        await asyncio.gather(call, return_exceptions=True)
        abandoned.set()

    _, proxy, _, _ = through_proxy([slow], calls)
    assert proxy.usage.output_tokens == 100 and proxy.provider_error is None


def test_no_key_reaches_the_candidate_or_the_transcript(through_proxy):
    async def calls(variables):
        body = CHAT | {"messages": [{"role": "user", "content": str(variables)}]}
        return (await post(variables, body))[1], variables["OPENAI_API_KEY"]

    (text, stand_in), proxy, _, lines = through_proxy([Reply(f"bad key {REAL_KEY}", status=401)], calls)
    assert "bad key [key]" in text and "bad key [key]" in proxy.provider_error
    assert REAL_KEY not in str(lines) and stand_in not in str(lines) and "[secret]" in str(lines)


@pytest.mark.parametrize(
    ("options", "status"),
    [
        ({"key": "another"}, 401),
        ({"path": "fine_tuning/jobs"}, 404),
        ({"body": [1]}, 400),
        ({"path": "responses", "body": CHAT | {"background": True}}, 400),
    ],
)
def test_what_cannot_be_metered_is_not_passed_on(through_proxy, options, status):
    (seen, text), _, server, _ = through_proxy([Reply("hello")], lambda variables: post(variables, **options))
    assert (seen, server.requests) == (status, []) and "daytwo: " in text
