"""The one model call: paced retries, no fallback, and no half answer taken for a whole one."""

import asyncio
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from daytwo.errors import UsageError, near_matches
from daytwo.llm.prices import cost_usd
from daytwo.llm.providers import COMPATIBLE, PROVIDERS, Provider, build_model, checked_url, parse_model
from daytwo.rca.digest import Digest
from daytwo.rca.reply import AnalysisError, reply_schema
from daytwo.rca.wording import one_line, shortened

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelResponse

RULES = "rules"
KEY_VARIABLE = "RCA_API_KEY"
_URL_VARIABLES = {
    "anthropic": "ANTHROPIC_BASE_URL",
    "openai": "OPENAI_BASE_URL",
    "gemini": "GOOGLE_GEMINI_BASE_URL",
}
HOSTED_BUDGET = 12_000
_ATTEMPTS = 4
_FIRST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 120


@dataclass(frozen=True)
class Usage:
    provider: str
    model: str
    input_tokens: int
    output_tokens: int
    cost_usd: float | None
    """None when the price is unknown."""


@dataclass(frozen=True, repr=False)
class Model:
    provider: Provider
    name: str
    key: str | None
    base_url: str | None
    token_budget: int
    reply_tokens: int
    timeout: float = 300
    send_schema: bool = True

    def __repr__(self) -> str:
        return f"{self.provider.name}:{self.name}"

    def require_key(self) -> None:
        if not self.key and self.provider.key_variable and not self.base_url:
            raise UsageError(
                f"{self.provider.name} needs a key. Set {KEY_VARIABLE}, or use --provider rules."
            )

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return cost_usd(self.provider.name, self.name, input_tokens=input_tokens, output_tokens=output_tokens)


def choose_model(provider: str, name: str | None = None, base_url: str | None = None) -> Model | None:
    """The model that these options mean, with its key from the environment; None for the rules."""
    if provider == RULES:
        if name or base_url:
            raise UsageError(
                "the rules use no model. Add --provider with a provider's name or a server's URL."
            )
        return None
    if "://" not in provider and provider.partition(":")[0].lower() not in PROVIDERS:
        close = near_matches(provider, [RULES, *PROVIDERS])
        raise UsageError(
            f"there is no provider {provider!r}. {close} An OpenAI-compatible server is named by its URL."
        )
    choice = parse_model(provider)
    key = os.environ.get(KEY_VARIABLE, "").strip() or None
    base_url = base_url or os.environ.get(_URL_VARIABLES.get(choice.provider.name, ""))
    # Local servers often have a context of 4,096 tokens, and some cut a longer prompt without a word.
    budget, reply = (3000, 1000) if choice.provider.name == COMPATIBLE else (HOSTED_BUDGET, 8000)
    return Model(
        choice.provider, name or choice.name, key, checked_url(base_url) if base_url else None, budget, reply
    )


def ask(model: Model, digest: Digest, record_usage: Callable[[Usage], None]) -> str:
    """The reply's text. Usage is recorded first, since a refused or truncated reply is paid for too."""
    model.require_key()
    response = asyncio.run(_request(model, digest))
    tokens = response.usage.input_tokens, response.usage.output_tokens
    record_usage(Usage(model.provider.name, model.name, *tokens, model.price(*tokens)))
    if response.finish_reason == "length":
        raise AnalysisError(f"{model}'s reply was truncated at {tokens[1]:,} tokens. Raise --reply-tokens.")
    if response.finish_reason == "content_filter":
        raise AnalysisError(f"{model} refused to answer.")
    if response.finish_reason not in ("stop", None):
        raise AnalysisError(f"{model} stopped without an answer ({response.finish_reason}).")
    if not (response.text or "").strip():
        raise AnalysisError(f"{model}'s reply was empty.")
    return response.text or ""


async def _request(model: Model, digest: Digest) -> "ModelResponse":
    from pydantic_ai.direct import model_request
    from pydantic_ai.messages import ModelRequest, SystemPromptPart, UserPromptPart
    from pydantic_ai.models import ModelRequestParameters
    from pydantic_ai.output import OutputObjectDefinition

    client = build_model(model.provider, model.name, model.key, model.base_url)
    parameters = ModelRequestParameters()
    if model.send_schema and client.profile.get("supports_json_schema_output"):
        shape = OutputObjectDefinition(reply_schema(), name="analysis", strict=True)
        parameters = ModelRequestParameters(output_mode="native", output_object=shape)
    messages = [ModelRequest([SystemPromptPart(digest.instructions), UserPromptPart(digest.text)])]
    attempt = 0
    async with client:
        while True:
            attempt += 1
            try:
                return await model_request(
                    client,
                    messages,
                    model_settings={"max_tokens": model.reply_tokens, "timeout": model.timeout},
                    model_request_parameters=parameters,
                )
            except Exception as error:  # Each SDK has its own errors for a body that is not its protocol.
                await asyncio.sleep(_pause_or_raise(model, error, attempt))


def _pause_or_raise(model: Model, error: Exception, attempt: int) -> float:
    status = getattr(error, "status_code", None)
    said = one_line(str(getattr(error, "body", None) or error) or type(error).__name__)
    said = shortened(said.replace(model.key, "<key>") if model.key and len(model.key) > 5 else said, 300)
    if status is None:
        raise AnalysisError(f"the call to {model} failed: {said}") from error
    pause = getattr(error, "retry_after", None)
    pause = _FIRST_PAUSE_SECONDS * 2 ** (attempt - 1) if pause is None else float(pause)
    advice = ""
    if status in (408, 429) or status >= 500:
        if attempt < _ATTEMPTS and pause <= _LONGEST_PAUSE_SECONDS:
            return pause
        advice = (
            f" It asks for a wait of {pause:.0f} s."
            if attempt < _ATTEMPTS
            else f" It was tried {attempt} times."
        )
    elif status in (401, 403):
        advice = f" Check {KEY_VARIABLE}."
    elif re.search(r"(?i)context|too long", said):
        advice = " Lower --token-budget."
    elif re.search(r"(?i)response_format|schema", said):
        advice = " Try --no-schema."
    raise AnalysisError(f"{model} answered HTTP {status}: {said}.{advice}") from error
