import asyncio

import pytest
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.messages import ModelRequest

from daytwo.errors import UsageError
from daytwo.llm.prices import cost_usd
from daytwo.llm.providers import ANTHROPIC, GEMINI, OPENAI, build_model, parse_model
from tests.llm.provider_server import ProviderServer, Reply

hosted = pytest.mark.parametrize("provider", [ANTHROPIC, OPENAI, GEMINI], ids=lambda provider: provider.name)


def ask(model):
    messages = [ModelRequest.user_text_prompt("hi")]
    return asyncio.run(model_request(model, messages, model_settings={"max_tokens": 100}))


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("claude", f"anthropic:{ANTHROPIC.default_model}"),
        ("Google:gemini-2.5-flash", "gemini:gemini-2.5-flash"),
        ("openai:ft:gpt-5:acme", "openai:ft:gpt-5:acme"),
        ("http://127.0.0.1:8080/v1#qwen3:8b", "openai-compatible:qwen3:8b"),
    ],
)
def test_names_and_aliases_are_read(text, meaning):
    assert str(parse_model(text)) == meaning


@pytest.mark.parametrize(("text", "advice"), [("antropic:x", "Did you mean anthropic"), ("http://", "URL")])
def test_a_wrong_provider_is_explained(text, advice):
    with pytest.raises(UsageError, match=advice):
        parse_model(text)


def test_a_missing_key_names_its_variable():
    with pytest.raises(UsageError, match="GEMINI_API_KEY"):
        build_model(GEMINI, "gemini-2.5-flash", None)


@hosted
def test_text_tool_calls_and_usage_arrive(provider):
    with ProviderServer(Reply("hello", tool_calls=(("logs", {"service": "api"}),))) as server:
        response = ask(
            build_model(provider, provider.default_model, "k1", server.base_url(provider.protocol))
        )
    assert response.text == "hello"
    assert [(call.tool_name, call.args_as_dict()) for call in response.tool_calls] == [
        ("logs", {"service": "api"})
    ]
    assert (response.usage.input_tokens, response.usage.output_tokens) == (1000, 100)
    assert [(request.key, request.model) for request in server.requests] == [("k1", provider.default_model)]


@hosted
@pytest.mark.parametrize("status", [429, 500])
def test_the_sdk_does_not_retry(provider, status):
    with (
        ProviderServer(Reply(status=status, retry_after="7")) as server,
        pytest.raises(ModelHTTPError) as caught,
    ):
        ask(build_model(provider, provider.default_model, "k1", server.base_url(provider.protocol)))
    assert (caught.value.status_code, caught.value.retry_after, len(server.requests)) == (status, 7, 1)


def test_a_hosted_key_is_not_sent_to_a_server_named_by_url(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "hosted-secret")
    with ProviderServer(Reply("hello")) as server:
        choice = parse_model(server.base_url("openai"))
        ask(build_model(choice.provider, choice.name, choice.provider.key_from_environment()))
    assert server.requests[0].key == "none"


@hosted
def test_each_default_model_has_a_price_and_cached_tokens_cost_less(provider):
    tokens = {"input_tokens": 10_000, "output_tokens": 100}
    cached = cost_usd(provider.name, provider.default_model, **tokens, cache_read_tokens=9_000)
    assert 0 < cached < cost_usd(provider.name, provider.default_model, **tokens)


@pytest.mark.parametrize(("provider", "model"), [("openai", "no-such-model"), ("openai-compatible", "gpt-5")])
def test_an_unknown_price_is_none(provider, model):
    assert cost_usd(provider, model, input_tokens=10, output_tokens=10) is None
