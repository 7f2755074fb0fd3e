"""Which model a name such as `anthropic:claude-sonnet-5-5` means, and a client for it.

The SDKs take a second to import, so they are imported only when a client is built.
"""

import os
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal
from urllib.parse import urlsplit

from daytwo.errors import UsageError, near_matches
from daytwo.llm.openai_forms import Form, first_form

if TYPE_CHECKING:
    from pydantic_ai.models import Model


@dataclass(frozen=True)
class Provider:
    name: str
    protocol: Literal["anthropic", "openai", "gemini"]
    base_url: str
    key_variable: str | None = None
    """None for a server named by its URL: a hosted provider's key must not be sent to it unasked."""
    default_model: str = "default"

    def key_from_environment(self) -> str | None:
        return (os.environ.get(self.key_variable, "").strip() or None) if self.key_variable else None


ANTHROPIC = Provider(
    "anthropic", "anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY", "claude-sonnet-5-5"
)
OPENAI = Provider("openai", "openai", "https://api.openai.com/v1", "OPENAI_API_KEY", "gpt-5.4-mini")
GEMINI = Provider(
    "gemini", "gemini", "https://generativelanguage.googleapis.com", "GEMINI_API_KEY", "gemini-3.8-flash"
)
PROVIDERS = {
    "anthropic": ANTHROPIC,
    "claude": ANTHROPIC,
    "openai": OPENAI,
    "gemini": GEMINI,
    "google": GEMINI,
}
COMPATIBLE = "openai-compatible"
_NEWEST_GPT = re.compile(r"gpt-(5\.[6-9]|[6-9])")


@dataclass(frozen=True)
class ModelChoice:
    provider: Provider
    name: str

    def __str__(self) -> str:
        return f"{self.provider.name}:{self.name}"

    def in_litellm(self) -> str:
        """Unless told, LiteLLM uses Chat Completions, where the newest GPT models take no tools."""
        route = "responses/" if self.provider.protocol == "openai" and _NEWEST_GPT.match(self.name) else ""
        return f"{self.provider.protocol}/{route}{self.name}"


def find_provider(name: str) -> Provider:
    """The provider with this name or alias, or the OpenAI-compatible server at this URL."""
    if name.lower().startswith(("http://", "https://")):
        return Provider(COMPATIBLE, "openai", checked_url(name))
    if name.lower() not in PROVIDERS:
        raise UsageError(
            f"there is no provider {name!r}. {near_matches(name, PROVIDERS)} "
            "An OpenAI-compatible server is named by its URL, such as http://127.0.0.1:8080/v1."
        )
    return PROVIDERS[name.lower()]


def without_password(url: str) -> str:
    """For a message. It does not parse the URL, which may be malformed."""
    return re.sub(r"^(\w+://)?.*@", r"\1", url, flags=re.S)


def checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise UsageError(
            f"{without_password(url)!r} is not a server's URL. Write it as http://127.0.0.1:8080/v1."
        )
    return url.rstrip("/")


def parse_model(text: str) -> ModelChoice:
    """Read `PROVIDER`, `PROVIDER:NAME`, `URL` or `URL#NAME`. Both URLs and model names may hold colons."""
    where, _, name = text.strip().partition("#" if "://" in text else ":")
    provider = find_provider(where)
    return ModelChoice(provider, name or provider.default_model)


def build_model(
    provider: Provider, name: str, key: str | None, base_url: str | None = None, form: Form | None = None
) -> "Model":
    """A client that repeats no request: the caller owns retries, so that it can count and pace them.

    `form` is the one to try first, for OpenAI's protocol.
    """
    if not key and provider.key_variable and not base_url:
        raise UsageError(f"{provider.name} needs a key. Set {provider.key_variable}.")
    # Left empty, each SDK would take a key from the environment and send it to whatever the URL names.
    key = key or "none"
    url = checked_url(base_url) if base_url else provider.base_url
    if provider.protocol == "anthropic":
        from anthropic import AsyncAnthropic
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        anthropic = AsyncAnthropic(api_key=key, base_url=url, max_retries=0)
        return AnthropicModel(name, provider=AnthropicProvider(anthropic_client=anthropic))
    if provider.protocol == "gemini":
        from google.genai.types import HttpRetryOptions
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        once = HttpRetryOptions(attempts=1)
        return GoogleModel(name, provider=GoogleProvider(api_key=key, base_url=url, retry_options=once))

    from openai import AsyncOpenAI

    from daytwo.llm.openai_model import AdaptingModel

    openai = AsyncOpenAI(api_key=key, base_url=url, max_retries=0)
    return AdaptingModel(name, openai, form or first_form(provider.name))
