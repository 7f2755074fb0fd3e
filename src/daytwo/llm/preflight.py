"""Finds a wrong key or model name once, before any world boots, with a call of a few tokens."""

import json

import aiohttp

from daytwo.errors import UsageError
from daytwo.llm.dialects.reading import Json, error_of
from daytwo.llm.providers import COMPATIBLE, parse_model
from daytwo.llm.upstreams import Upstream, find_upstreams

TIMEOUT_S = 60


async def check(model: str | None, budget_usd: float | None = None) -> None:
    """A provider that is only busy or failing passes: the episodes will report that as `error`."""
    choice = parse_model(model) if model else None
    upstreams = find_upstreams(choice)
    if choice is None:
        return
    upstream = upstreams.get(choice.provider.protocol)
    if upstream is None:
        raise UsageError(f"{choice.provider.name} needs a key. Set {choice.provider.key_variable}.")
    status, said = await _greet(upstream, choice.name)
    where = upstream.base_url if upstream.provider == COMPATIBLE else upstream.provider
    # Gemini answers a wrong key with 400.
    if status in (401, 403) or (status == 400 and "api key" in said.lower()):
        raise UsageError(f"{where} refused the key ({status}: {said}). Check {upstream.key_variable}.")
    if status == 402 or (
        status in (400, 429) and any(word in said.lower() for word in ("credit", "billing"))
    ):
        if "retry in" not in said.lower():  # Gemini's passing rate limit speaks of billing too
            raise UsageError(f"{where} has no credit for this key ({status}: {said}).")
    elif (status in (404, 405) and "v1/responses" not in said) or (status == 400 and _unknown_model(said)):
        raise UsageError(
            f"{where} has no model {choice.name!r} ({status}: {said}). Check --model; "
            "a server is named as http://127.0.0.1:8080/v1#NAME."
        )
    if budget_usd is not None and (reason := upstream.unpriced(choice.name)):
        raise UsageError(reason)


def _unknown_model(said: str) -> bool:
    said = said.lower()
    return "model" in said and any(
        words in said for words in ("not found", "not exist", "valid model", "model name")
    )


def _greeting(upstream: Upstream, model: str) -> tuple[str, Json]:
    if upstream.protocol == "gemini":
        body = {
            "contents": [{"role": "user", "parts": [{"text": "Hi"}]}],
            "generationConfig": {"maxOutputTokens": 16},
        }
        return f"v1beta/models/{model}:generateContent", body
    path = "v1/messages" if upstream.protocol == "anthropic" else "chat/completions"
    limit = "max_completion_tokens" if upstream.provider == "openai" else "max_tokens"
    return path, {"model": model, "messages": [{"role": "user", "content": "Hi"}], limit: 16}


async def _greet(upstream: Upstream, model: str) -> tuple[int, str]:
    path, body = _greeting(upstream, model)
    version = {"anthropic-version": "2023-06-01"} if upstream.protocol == "anthropic" else {}
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=TIMEOUT_S)) as session,
            session.post(
                f"{upstream.base_url}/{path}",
                json=body,
                headers=upstream.key_headers() | version,
                proxy=upstream.web_proxy(),
                allow_redirects=False,
            ) as reply,
        ):
            text = upstream.conceal(await reply.read()).decode(errors="replace")
    except (aiohttp.ClientError, TimeoutError) as error:
        cause = str(error) or f"no answer in {TIMEOUT_S} s"
        raise UsageError(
            f"cannot reach {upstream.base_url} ({cause}). Check --model and that it is up."
        ) from error
    try:
        text = error_of(json.loads(text)) or text
    except (ValueError, AttributeError):
        text = reply.reason or ""
    return reply.status, "".join(char if char.isprintable() else " " for char in text[:300])
