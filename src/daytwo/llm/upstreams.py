"""Where model calls really go, with which key and at what price. All of it is read on the host."""

import math
import os
import urllib.request
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from daytwo.errors import UsageError
from daytwo.llm.dialects.reading import Tokens
from daytwo.llm.prices import cost_usd
from daytwo.llm.providers import ANTHROPIC, COMPATIBLE, GEMINI, OPENAI, ModelChoice, checked_url

URL_VARIABLES = {
    "anthropic": "ANTHROPIC_BASE_URL",
    "openai": "OPENAI_BASE_URL",
    "gemini": "GOOGLE_GEMINI_BASE_URL",
}
KEY_VARIABLE = "DAYTWO_MODEL_KEY"
PRICE_VARIABLE = "DAYTWO_MODEL_PRICE"


@dataclass(frozen=True)
class Upstream:
    provider: str
    protocol: str
    base_url: str
    key_variable: str
    key: str | None = field(repr=False)
    stated_price: tuple[float, float] | None = None
    """Dollars for a million tokens in, and out, for a model that the price table lacks."""

    def key_headers(self) -> dict[str, str]:
        if not self.key:
            return {}
        if self.protocol == "openai":
            return {"authorization": f"Bearer {self.key}"}
        return {"x-api-key" if self.protocol == "anthropic" else "x-goog-api-key": self.key}

    def web_proxy(self) -> str | None:
        url = urlsplit(self.base_url)
        host = url.hostname or ""
        if host in ("localhost", "::1") or host.startswith("127.") or urllib.request.proxy_bypass(host):
            return None
        proxy = urllib.request.getproxies().get(url.scheme, "").strip()
        return proxy if "://" in proxy else f"http://{proxy}" if proxy else None

    def conceal(self, payload: bytes) -> bytes:
        # A key as short as "none" is a placeholder, and replacing it would corrupt replies.
        return payload.replace(self.key.encode(), b"[key]") if self.key and len(self.key) >= 8 else payload

    def cost(self, model: str, tokens: Tokens) -> float | None:
        listed = cost_usd(
            self.provider,
            model,
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            cache_read_tokens=tokens.cache_read,
            cache_write_tokens=tokens.cache_write,
            cache_write_1h_tokens=tokens.cache_write_1h,
        )
        if listed is None and self.stated_price:
            return (tokens.input * self.stated_price[0] + tokens.output * self.stated_price[1]) / 1e6
        return listed

    def unpriced(self, model: str) -> str | None:
        """Why a budget cannot be held for this model, with the fix."""
        if self.cost(model, Tokens(1, 1)) is not None:
            return None
        return (
            f"the price of {model} is unknown, so --budget-usd cannot be enforced. Drop the budget, or set "
            f"{PRICE_VARIABLE}=IN,OUT in dollars for a million tokens."
        )


def find_upstreams(choice: ModelChoice | None) -> dict[str, Upstream]:
    """By protocol: the server that `choice` names, or else each provider that has a key or URL here."""
    price = _stated_price()
    if choice and choice.provider.name == COMPATIBLE:
        url, key = choice.provider.base_url, _key(KEY_VARIABLE)
        return {
            protocol: Upstream(
                COMPATIBLE,
                protocol,
                url if protocol == "openai" else url.removesuffix("/v1"),
                KEY_VARIABLE,
                key,
                price,
            )
            for protocol in URL_VARIABLES
        }
    found = {}
    for provider in (ANTHROPIC, OPENAI, GEMINI):
        assert provider.key_variable
        own_url, key = os.environ.get(URL_VARIABLES[provider.name], "").strip(), _key(provider.key_variable)
        if key or own_url:
            url = checked_url(own_url or provider.base_url)
            found[provider.name] = Upstream(
                provider.name, provider.protocol, url, provider.key_variable, key, price
            )
    return found


def _key(variable: str) -> str | None:
    key = os.environ.get(variable, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{variable} has characters that no key has. Copy the key again.")
    return key or None


def _stated_price() -> tuple[float, float] | None:
    text = os.environ.get(PRICE_VARIABLE, "").strip()
    if not text:
        return None
    try:
        sent, received = (float(part.strip().removeprefix("$")) for part in text.split(","))
        if all(math.isfinite(price) and price >= 0 for price in (sent, received)):
            return sent, received
    except ValueError:
        pass
    raise UsageError(f"{PRICE_VARIABLE} is {text!r}. Write dollars for a million tokens in and out, as 3,15.")
