import asyncio
import socket

import pytest

from daytwo.errors import UsageError
from daytwo.llm.preflight import check
from tests.llm.hosting import REAL_KEY, use_provider
from tests.llm.provider_server import ProviderServer, Reply
from tests.llm.refused import OF_THE_ACCOUNT, gemini_limit


@pytest.mark.parametrize("provider", ["anthropic", "openai", "gemini"])
@pytest.mark.parametrize("reply", [Reply("Hello"), Reply(status=429), Reply(status=503)])
def test_a_working_or_busy_provider_passes_after_one_call(monkeypatch, provider, reply):
    with ProviderServer(reply) as server:
        use_provider(monkeypatch, server)
        asyncio.run(check(f"{provider}:some-model"))
    assert [(request.protocol, request.model, request.key) for request in server.requests] == [
        (provider, "some-model", REAL_KEY)
    ]


@pytest.mark.parametrize(
    ("model", "reply", "advice"),
    [
        ("anthropic:x", Reply(f"bad {REAL_KEY}", status=401), "Check ANTHROPIC_API_KEY"),
        ("gemini:x", Reply("API key not valid.", status=400), "Check GEMINI_API_KEY"),
        ("openai:gpt-nine", Reply(status=404), "has no model 'gpt-nine'"),
        ("openai:unlisted", Reply("Hello"), "price of unlisted is unknown"),
        *OF_THE_ACCOUNT,
    ],
)
def test_a_wrong_key_model_or_account_is_named(monkeypatch, model, reply, advice):
    with ProviderServer(reply) as server:
        use_provider(monkeypatch, server)
        with pytest.raises(UsageError, match=advice) as error:
            asyncio.run(check(model, budget_usd=1))
    assert REAL_KEY not in str(error.value)


def test_a_missing_key_is_named_without_a_call(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with pytest.raises(UsageError, match="Set OPENAI_API_KEY"):
        asyncio.run(check("openai"))


def test_a_server_that_is_down_is_named():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(UsageError, match="cannot reach"):
            asyncio.run(check(f"http://127.0.0.1:{reserved.getsockname()[1]}/v1#local"))


@pytest.mark.parametrize(
    ("provider", "reply"),
    [
        ("gemini", gemini_limit("Minute")),
        ("openai", Reply("Rate limit reached. Add a payment method under billing to raise it.", status=429)),
    ],
)
def test_a_rate_limit_that_speaks_of_billing_passes(monkeypatch, provider, reply):
    with ProviderServer(reply) as server:
        use_provider(monkeypatch, server)
        asyncio.run(check(provider))
    assert len(server.requests) == 1


@pytest.mark.parametrize("name", ["mistral-large-latest", "gpt-6.1-sol", "gpt-5.5-pro"])
def test_the_check_goes_on_until_the_model_itself_answers(name):
    with ProviderServer(Reply(status=402)) as server, pytest.raises(UsageError, match="no credit"):
        asyncio.run(check(f"{server.base_url('openai')}#{name}"))
