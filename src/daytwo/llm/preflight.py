"""Finds a wrong key, model name or account once, before any world boots, with a call of a few tokens."""

import json
from dataclasses import dataclass
from urllib.parse import urlsplit

import aiohttp

from daytwo.errors import UsageError
from daytwo.llm.dialects.reading import Json, error_of
from daytwo.llm.openai_forms import Form, first_form, form_asked_for
from daytwo.llm.providers import COMPATIBLE, checked_url, parse_model, without_password
from daytwo.llm.refusals import cause_of
from daytwo.llm.upstreams import Upstream, find_upstreams

TIMEOUT_S = 60


@dataclass(frozen=True)
class _Reply:
    status: int
    reason: str
    body: str

    def __str__(self) -> str:
        try:
            parsed = json.loads(self.body)
            said = error_of(parsed[0] if isinstance(parsed, list) else parsed) or self.body
        except (ValueError, AttributeError, IndexError):
            said = self.reason
        return f"{self.status}: " + "".join(char if char.isprintable() else " " for char in said[:300])


async def check(model: str | None, budget_usd: float | None = None) -> None:
    """A provider that is only busy or failing passes: the episodes will report that as `error`."""
    choice = parse_model(model) if model else None
    upstreams = find_upstreams(choice)
    if choice is None:
        return
    upstream = upstreams.get(choice.provider.protocol)
    if upstream is None:
        raise UsageError(f"{choice.provider.name} needs a key. Set {choice.provider.key_variable}.")
    _check_web_proxy(upstream)
    if problem := _problem(upstream, choice.name, await _greet(upstream, choice.name)):
        raise UsageError(problem)
    if budget_usd is not None and (reason := upstream.unpriced(choice.name)):
        raise UsageError(reason)


def _problem(upstream: Upstream, model: str, reply: _Reply) -> str | None:
    where = without_password(upstream.base_url) if upstream.provider == COMPATIBLE else upstream.provider
    match cause_of(reply.status, reply.body):
        case "key":
            return f"{where} refused the key ({reply}). Check {upstream.key_variable}."
        case "credit":
            return f"{where} has no credit or quota left for this key ({reply}). Check the account's billing."
        case "location":
            return f"{where} does not serve this location ({reply}). Use another provider."
        case "address" if reply.status == 407:
            return _proxy_refusal(upstream, reply.status)
        case "address":
            return f"{where} redirects ({reply}), and a key follows no redirect. Give its final URL."
    if reply.status in (404, 405) or (reply.status == 400 and _unknown_model(reply.body)):
        return (
            f"{where} has no model {model!r} ({reply}). Check --model; "
            "a server is named as http://127.0.0.1:8080/v1#NAME."
        )
    return None


def _unknown_model(said: str) -> bool:
    said = said.lower()
    return "model" in said and any(
        words in said for words in ("not found", "not exist", "valid model", "model name")
    )


def _proxy_variable(upstream: Upstream) -> str:
    return f"{urlsplit(upstream.base_url).scheme.upper()}_PROXY"


def _check_web_proxy(upstream: Upstream) -> None:
    if proxy := upstream.web_proxy():
        try:
            checked_url(proxy)
        except UsageError:
            raise UsageError(
                f"{_proxy_variable(upstream)} is not an HTTP proxy's URL. Write it as "
                "http://USER:PASSWORD@HOST:PORT, with any / ? or # in the password percent-encoded."
            ) from None


def _proxy_refusal(upstream: Upstream, status: int) -> str:
    wanted = "the user and password in " if status == 407 else ""
    proxy = without_password(upstream.web_proxy() or "on the way")
    return f"the web proxy {proxy} refused the call ({status}). Check {wanted}{_proxy_variable(upstream)}."


def _greeting(upstream: Upstream, model: str, form: Form) -> tuple[str, Json]:
    if upstream.protocol == "gemini":
        body = {
            "contents": [{"role": "user", "parts": [{"text": "Hi"}]}],
            "generationConfig": {"maxOutputTokens": 16},
        }
        return f"v1beta/models/{model}:generateContent", body
    messages = [{"role": "user", "content": "Hi"}]
    if form == "responses":
        return "responses", {"model": model, "input": messages, "max_output_tokens": 16}
    path = "v1/messages" if upstream.protocol == "anthropic" else "chat/completions"
    return path, {"model": model, "messages": messages, form: 16}


async def _greet(upstream: Upstream, model: str) -> _Reply:
    """It changes its form as the client does, so that what passes here works there."""
    form: Form | None = first_form(upstream.provider)
    tried = set()
    while form and form not in tried:
        tried.add(form)
        reply = await _post(upstream, *_greeting(upstream, model, form))
        form = form_asked_for(form, reply.status, reply.body) if upstream.protocol == "openai" else None
    return reply


async def _post(upstream: Upstream, path: str, body: Json) -> _Reply:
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
            return _Reply(reply.status, reply.reason or "", text)
    # These errors quote URLs, with their passwords.
    except aiohttp.ClientHttpProxyError as error:
        raise UsageError(_proxy_refusal(upstream, error.status)) from None
    except (aiohttp.ClientError, TimeoutError, ValueError) as error:
        cause = " ".join(map(without_password, str(error).split())) or f"no answer in {TIMEOUT_S} s"
        route = f", and {_proxy_variable(upstream)}" if upstream.web_proxy() else ""
        raise UsageError(
            f"cannot reach {without_password(upstream.base_url)} ({cause}). "
            f"Check --model and that it is up{route}."
        ) from None
