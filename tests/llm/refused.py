"""Refusals as the providers word them."""

from tests.llm.provider_server import Reply

_QUOTA = (
    "You exceeded your current quota, please check your plan and billing details. "
    + "See the rate limits. " * 12
)


def gemini_limit(period, wait="37s"):
    details = [
        {
            "@type": "type.googleapis.com/google.rpc.QuotaFailure",
            "violations": [{"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}],
        },
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": wait},
    ]
    return Reply(f"{_QUOTA}Please retry in {wait}.", status=429, error={"details": details})


EMPTY_BALANCE = Reply("Your credit balance is too low to access the Anthropic API.", status=400)
NO_QUOTA = Reply(_QUOTA, status=429, error={"code": "insufficient_quota"})

# The provider, its reply, and what the user must be told.
OF_THE_ACCOUNT = [
    ("anthropic", EMPTY_BALANCE, "no credit"),
    ("anthropic", Reply("You have reached your specified API usage limits.", status=400), "no credit"),
    (
        "anthropic",
        Reply("You have reached your specified workspace API usage limits.", status=400),
        "no credit",
    ),
    ("anthropic", Reply("This organization has been disabled.", status=400), "refused the key"),
    ("gemini", Reply("User location is not supported for the API use.", status=400), "this location"),
    ("gemini", Reply("Gemini API free tier is not available in your country.", status=400), "this location"),
    ("gemini", Reply("API key expired. Please renew the API key.", status=400), "refused the key"),
    ("gemini", gemini_limit("Day"), "no credit or quota"),
    ("openai", NO_QUOTA, "no credit"),
    ("openai", Reply("Billing hard limit has been reached.", status=400), "no credit"),
    ("openai", Reply("Country, region, or territory not supported", status=403), "this location"),
    ("openai", Reply(status=308), "redirects"),
]
