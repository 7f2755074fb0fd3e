"""What tokens cost, from the price table that ships inside genai-prices. Nothing is fetched."""

_PRICE_TABLE_IDS = {
    "anthropic": "anthropic",
    "claude": "anthropic",
    "openai": "openai",
    "gemini": "google",
    "google": "google",
}


def cost_usd(
    provider: str,
    model: str,
    *,
    input_tokens: int,
    output_tokens: int,
    cache_read_tokens: int = 0,
    cache_write_tokens: int = 0,
    cache_write_1h_tokens: int = 0,
) -> float | None:
    """The list price in US dollars, or None when it is unknown. `input_tokens` includes the cached ones."""
    if provider not in _PRICE_TABLE_IDS:
        return None
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=max(input_tokens, cache_read_tokens + cache_write_tokens),
        output_tokens=output_tokens,
        cache_read_tokens=cache_read_tokens,
        cache_write_tokens=cache_write_tokens,
        cache_write_1h_tokens=min(cache_write_1h_tokens, cache_write_tokens),
    )
    try:
        return float(calc_price(usage, model, provider_id=_PRICE_TABLE_IDS[provider]).total_price)
    except LookupError:
        return None
