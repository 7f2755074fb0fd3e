"""Secrets in HTTP headers, in the many ways that languages print a header and its value."""

import re

from daytwo.rca.redaction import identities
from daytwo.rca.redaction.recogniser import IS, PLACEHOLDER, VALUE, rule

_QUOTE = r"""\\?["']"""
# `name: value`, `('name', 'value')`, and `{"name": "name", "value": "value"}`.
_THEN = rf"(?:{IS}|{_QUOTE}, ?(?:{_QUOTE}values?{_QUOTE}: ?\[?)?[bu]?(?={_QUOTE}))"
_SCHEME = r"(?:Bearer|Basic|Token|ApiKey|Api-Key|Key|Negotiate|NTLM|SharedKey|Splunk|SSWS|Bot|OAuth|JWT)"
_NOT_SECRET = re.compile(
    r"(?i)idempoten|websocket|cache|partition|routing|sort|primary|foreign|public|surrogate|object|shard|dedup"
)


def _key(value: str, match: re.Match[str]) -> str | None:
    """Many things have a key, so beyond the `X-` headers the value must look like one."""
    name = match[0][: match[0].rindex(value)]
    if _NOT_SECRET.search(name) or PLACEHOLDER.search(value):
        return None
    random = len(value) >= 12 and re.search(r"\d", value) and re.fullmatch(r"[\w+/=.-]+", value)
    return identities.token(value, match) if random or re.match(r"(?i)(?:http_)?x[-_]", name) else None


HEADERS = (
    rule(
        "SECRET",
        "cookie",
        rf"(?i)cookie{_THEN}(?:{_QUOTE})?"
        r"([^\s\"';=]++=[^\s\"';\\\]]*+(?>(?:; ?[^\s\"';=]++=[^\s\"';\\\]]*+)*))",
    ),
    rule(
        "SECRET", "cookie", rf"(?i)cookie{_THEN}(?:{_QUOTE})?(?=[\w.%+/-]{{0,40}}\d)([\w.%+/-]{{10,}}+)(?!=)"
    ),
    rule("SECRET", "_key=", r"\b[A-Z][A-Z\d_]{0,60}_KEY=[\"']?([^\s\"']++)", _key),
    rule(
        "SECRET",
        "cookies",
        r"""(?<=[{ ])["'][\w.-]++["']: ?["']([^"']++)""",
        within=r"""(?i)cookies["']?[:=] ?\{[^{}]{0,2000}""",
    ),
    rule(
        "SECRET",
        "authorization",
        rf"(?i)authorization{_THEN}(?:{_QUOTE})?(?:{_SCHEME} ([\w.~+/:=-]{{6,}}+)(?![\"']\w)"
        rf"|(?-i:[A-Z][\w-]{{1,30}}) (?=\S{{0,40}}\d)([\w.~+/:-]{{12,}}+=*+)(?![\w\"']\w))",
        identities.token,
    ),
    rule("SECRET", "digest ", r'\b(?:response|c?nonce)=\\?"(\w++)', within=r"\bDigest \w+=.{0,1000}"),
    rule(
        "SECRET",
        "key|token|secret|auth|sign|sess|jwt|assertion|csrf|xsrf|pass",
        r"(?i)(?<![\w-])(?:[a-z][a-z\d]{0,30}+-|HTTP_(?:[a-z]{1,30}+_){0,5})(?:[a-z\d]{1,30}+-){0,6}"
        rf"(?:(?:api)?key|(?:csrf)?token|secret|auth|signature(?:-\d+)?|session(?:-?id)?|jwt|assertion|csrf|xsrf|"
        rf"password){_THEN}{VALUE}",
        _key,
    ),
    rule(
        "SECRET",
        "pass|token|secret|key|authorization",
        rf"(?i)(?:\([bu]?|name{_QUOTE}: ?){_QUOTE}[\w-]{{0,40}}"
        rf"(?:password|token|secret|api_?key|authorization){_QUOTE}, ?"
        rf"(?:{_QUOTE}value{_QUOTE}: ?)?[bu]?(?={_QUOTE}(?!{_SCHEME} )){VALUE}",
        identities.password,
    ),
)
