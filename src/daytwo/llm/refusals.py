"""What a provider's refusal means. The status alone does not say: an empty balance may come as 400."""

import re
from typing import Literal

Cause = Literal["key", "credit", "location", "address", "passing"]

TOO_LONG = re.compile(
    r"context[ _](length|size|window|limit)|too long|too many tokens|token count.*exceeds", re.I
)

_SAID_WITH_400: dict[Cause, str] = {
    "location": r"location is not supported|not available in your (country|region)|territory not supported",
    "credit": r"credit balance|usage limits|spend(ing)? (limit|cap)|billing.hard.limit|enable billing"
    r"|insufficient.(quota|credit|balance|funds)|budget has been exceeded",
    "key": r"api.key.(not valid|invalid|expired)|(incorrect|invalid) api key"
    r"|organization (has been disabled|must be verified)",
}
# Gemini and OpenAI speak of billing in a passing rate limit too, and Gemini names a wait for a daily one.
_LASTING_QUOTA = re.compile(r"PerDay|limit: 0\b")
_NAMES_A_WAIT = re.compile(r"RetryInfo|retry in|try again in|rate_limit_exceeded", re.I)
_OF_MONEY = re.compile(r"credit|billing|balance|insufficient_quota|spend", re.I)


def cause_of(status: int, reply: str, request: str = "") -> Cause | None:
    """Why the provider or the account is at fault; None if nothing is, or the request itself.

    Providers quote a bad request, so words that are in `request` prove nothing.
    """
    if status in (400, 403):
        for cause, pattern in _SAID_WITH_400.items():
            if any(found[0].lower() not in request.lower() for found in re.finditer(pattern, reply, re.I)):
                return cause
    if status == 429:
        lasts = _LASTING_QUOTA.search(reply) or (_OF_MONEY.search(reply) and not _NAMES_A_WAIT.search(reply))
        return "credit" if lasts else "passing"
    if status == 408 or status >= 498:
        return "passing"
    if status == 407 or 300 <= status < 400:
        return "address"
    by_status: dict[int, Cause] = {401: "key", 402: "credit", 403: "key", 451: "location"}
    return by_status.get(status)
