"""Whether a match really is a card, an address or a secret; and its one spelling, if it is."""

import ipaddress
import re
from collections.abc import Callable
from itertools import pairwise

Identify = Callable[[str, re.Match[str]], str | None]


def _before(match: re.Match[str], length: int = 24) -> str:
    return match.string[max(match.start() - length, 0) : match.start()]


def itself(value: str, _: re.Match[str]) -> str:
    return value


_NOT_A_VALUE = re.compile(
    r"(?i)yes|no|true|false|null|nil|none|unknown|undefined|-|\*+|\$\{.*|\[redacted\]?|bearer|basic"
)
_CODE = re.compile(r"(?:self|this|os|process|settings|config|request|req)\.[\w.]+[(\[]?.*|[a-z_.]+\(.*")


def password(value: str, match: re.Match[str]) -> str | None:
    return None if _NOT_A_VALUE.fullmatch(value) or _CODE.fullmatch(value) else value


_FAILURE_WORD = re.compile(
    r"(?i)(?:auth(?:entication|orization)?|access|permission|invalid|incorrect|wrong|missing|required|expired|"
    r"must|too|does|is|not|cannot|could|failed|error|unable|connection|context|timeout|mismatch|empty)[.:]?"
)
_COMPLAINT = re.compile(r"(?i)\b(?:invalid|incorrect|wrong|bad|weak|to \w+|\w+ing) (?:the |user )?$")
_CLAUSE = re.compile(r"(?: (?!for\b|from\b|on\b|user\b)[a-z]+\b(?!=)){2}")


def password_unless_prose(value: str, match: re.Match[str]) -> str | None:
    """In "invalid password: authentication failed", the colon joins two clauses."""
    if match[0].endswith(f": {value}") and (
        _FAILURE_WORD.fullmatch(value)
        or (
            value.isalpha() and _COMPLAINT.search(_before(match)) and _CLAUSE.match(match.string, match.end())
        )
    ):
        return None
    return password(value, match)


def argument(value: str, match: re.Match[str]) -> str | None:
    """A shell variable or a usage line's stand-in is not the secret itself."""
    stand_in = re.fullmatch(r"\$(?:[A-Z_][A-Z_\d]*|\(.*)|<[\w -]+>|flag|option|argument|or|and|to", value)
    return None if stand_in or _FAILURE_WORD.fullmatch(value) else password(value, match)


def token(value: str, match: re.Match[str]) -> str | None:
    # "invalid token: signature has expired" is a sentence.
    sentence = re.fullmatch(r"(?:[A-Z][a-z]{0,12}|[a-z]{1,13}\d{0,3}):?", value) and match[0].endswith(
        f" {value}"
    )
    scheme = value.isalpha() and match.string.startswith(" <SECRET_", match.end())
    return None if sentence or scheme else password(value, match)


def random_looking(value: str, match: re.Match[str]) -> str | None:
    """Keys change between upper case, lower case and digits far more often than names and paths do."""
    kinds = [(letter.isupper(), letter.isdigit()) for letter in value[:200] if letter.isalnum()]
    changes = sum(one != other for one, other in pairwise(kinds))
    return value if len(set(kinds)) == 3 and changes > 0.45 * len(kinds) and value.count("-") < 4 else None


def user(value: str, match: re.Match[str]) -> str | None:
    return password(value, match) if value.strip() else None


def _digits(value: str) -> str:
    return re.sub(r"\D", "", value)


def _luhn(digits: str) -> bool:
    doubled = (sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return sum(doubled) % 10 == 0


def card(value: str, match: re.Match[str]) -> str | None:
    digits = _digits(value)
    if re.search(r"(?i)(?:card|\bcc|\bpan)(?:.?(?:number|num|no))?\W{0,4}$", _before(match)):
        return f"card {digits}"
    is_time = (digits[0] == "1" and len(digits) in (13, 16, 19)) or re.fullmatch(
        r"20[0-3]\d[01]\d[0-3]\d{7}", digits
    )
    return f"card {digits}" if not is_time and _luhn(digits) and len(set(digits)) > 1 else None


def iban(value: str, match: re.Match[str]) -> str | None:
    # The pattern may have run on into the next short words.
    groups = value.split(" ")
    for count in range(len(groups), 0, -1):
        packed = "".join(groups[:count]).upper()
        if (
            15 <= len(packed) <= 34
            and int("".join(str(int(c, 36)) for c in packed[4:] + packed[:4])) % 97 == 1
        ):
            if re.fullmatch(r"[\da-f]+", value) and not value[2:].isdigit():  # A hash.
                return None
            return f"iban {packed}" if count == len(groups) else " ".join(groups[:count])
    return f"iban {value.upper()}" if "iban" in _before(match).lower() else None


def ipv6(value: str, match: re.Match[str]) -> str | None:
    if not re.search(r"\d", value) and value.count(":") < 3:
        return None
    # Java writes the port straight after the address, and a sentence may put a colon there.
    for address in (value, value.removesuffix(":"), value.rpartition(":")[0]):
        try:
            parsed = ipaddress.IPv6Address(address)
        except ValueError:
            continue
        if address != "::":
            return f"ip {parsed.compressed}" if address == value else address
    return None


_VERSION = re.compile(
    r"(?i)(?:version\W{0,3}|\b(?:v|ver|build|release|kernel)[ =:]?|[~_]|==|"
    r"\b(?:chrome|edg|edge|safari|firefox|opr|openresty|nginx|crios)/)$"
)


def ipv4(value: str, match: re.Match[str]) -> str | None:
    parts = [int(part) for part in re.split(r"[.-]", value)]
    is_file = re.match(
        r"[.-](?:jar|tar|zip|dll|Final|RELEASE|SNAPSHOT)\b", match.string[match.end() : match.end() + 10]
    )
    if max(parts) > 255 or is_file or _VERSION.search(_before(match)):
        return None
    return "ip " + ".".join(map(str, parts))


def phone(fewest: int) -> Identify:
    def identify(value: str, _: re.Match[str]) -> str | None:
        digits = _digits(value.partition("x")[0])
        is_date = re.match(r"\d{4}-\d\d-\d\d\b|\d\d[.-]\d\d[.-](?:19|20)\d\d\b", value)
        return f"phone {digits}" if fewest <= len(digits) <= 15 and not is_date else None

    return identify
