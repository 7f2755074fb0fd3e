"""What is redacted, in order. Every pattern runs in time linear in the line."""

import ipaddress
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

PLACEHOLDER = re.compile(r"<[A-Z]+_\d+>")
Identify = Callable[[str, re.Match[str]], str | None]


@dataclass(frozen=True)
class Recogniser:
    kind: str
    hint: re.Pattern[str]
    """A quick look at the line in lower case, which spares most lines the pattern."""
    pattern: re.Pattern[str]
    """Its last group that matched holds the value; without groups, the whole match does."""
    identify: Identify
    """The value in its one spelling, or None when it is not of this kind after all."""


def _before(match: re.Match[str], length: int = 24) -> str:
    return match.string[max(match.start() - length, 0) : match.start()]


def _itself(value: str, _: re.Match[str]) -> str:
    return value


_NOT_A_VALUE = re.compile(
    r"(?i)yes|no|true|false|null|nil|none|unknown|undefined|-|\*+|\$\{.*|\[redacted\]?|bearer|basic"
)
_CODE = re.compile(r"(?:self|this|os|process|settings|config|request|req)\.[\w.]+[(\[]?.*|[a-z_.]+\(.*")


def _password(value: str, match: re.Match[str]) -> str | None:
    return None if _NOT_A_VALUE.fullmatch(value) or _CODE.fullmatch(value) else value


def _token(value: str, match: re.Match[str]) -> str | None:
    # "invalid token: signature has expired" is a sentence.
    sentence = re.fullmatch(r"[A-Za-z][a-z]{0,12}\d{0,3}:?", value) and match[0].endswith(f" {value}")
    return None if sentence else _password(value, match)


def _random_looking(value: str, match: re.Match[str]) -> str | None:
    """Keys change between upper case, lower case and digits far more often than names and paths do."""
    kinds = [(letter.isupper(), letter.isdigit()) for letter in value[:200] if letter.isalnum()]
    changes = sum(one != other for one, other in pairwise(kinds))
    return value if len(set(kinds)) == 3 and changes > 0.45 * len(kinds) and value.count("-") < 4 else None


def _user(value: str, match: re.Match[str]) -> str | None:
    return _password(value, match) if value.strip() else None


def _digits(value: str) -> str:
    return re.sub(r"\D", "", value)


def _luhn(digits: str) -> bool:
    doubled = (sum(divmod(int(digit) * (1 + place % 2), 10)) for place, digit in enumerate(reversed(digits)))
    return sum(doubled) % 10 == 0


def _card(value: str, match: re.Match[str]) -> str | None:
    digits = _digits(value)
    if re.search(r"(?i)(?:card|\bcc|\bpan)(?:.?(?:number|num|no))?\W{0,4}$", _before(match)):
        return f"card {digits}"
    is_time = (digits[0] == "1" and len(digits) in (13, 16, 19)) or re.fullmatch(
        r"20[0-3]\d[01]\d[0-3]\d{7}", digits
    )
    return f"card {digits}" if not is_time and _luhn(digits) and len(set(digits)) > 1 else None


def _iban(value: str, match: re.Match[str]) -> str | None:
    # The pattern may have run on into the next short words.
    groups = value.split(" ")
    for count in range(len(groups), 0, -1):
        packed = "".join(groups[:count]).upper()
        if (
            15 <= len(packed) <= 34
            and int("".join(str(int(c, 36)) for c in packed[4:] + packed[:4])) % 97 == 1
        ):
            if re.fullmatch(r"[\da-f]+", value):
                return None
            return f"iban {packed}" if count == len(groups) else " ".join(groups[:count])
    return f"iban {value.upper()}" if "iban" in _before(match).lower() else None


def _ipv6(value: str, match: re.Match[str]) -> str | None:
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


def _ipv4(value: str, match: re.Match[str]) -> str | None:
    parts = [int(part) for part in re.split(r"[.-]", value)]
    is_file = re.match(
        r"[.-](?:jar|tar|zip|dll|Final|RELEASE|SNAPSHOT)\b", match.string[match.end() : match.end() + 10]
    )
    if max(parts) > 255 or is_file or _VERSION.search(_before(match)):
        return None
    return "ip " + ".".join(map(str, parts))


def _phone(fewest: int) -> Identify:
    def identify(value: str, _: re.Match[str]) -> str | None:
        digits = _digits(value.partition("x")[0])
        is_date = re.match(r"\d{4}-\d\d-\d\d\b|\d\d[.-]\d\d[.-](?:19|20)\d\d\b", value)
        return f"phone {digits}" if fewest <= len(digits) <= 15 and not is_date else None

    return identify


def _rule(kind: str, hint: str, pattern: str, identify: Identify = _itself) -> Recogniser:
    return Recogniser(kind, re.compile(hint), re.compile(pattern), identify)


_IS = r"""(?:\\?["'])?\]? {0,8}(?::=|=>|[:=](?![:=])) {0,8}\[?"""
_VALUE = r"""(?:\\"([^"\\]{1,4000})\\"|"((?:[^"\\]|\\.){1,4000})"|'([^']{1,4000})'|([^\s"'\\&,;)}\]]++))"""
_PASSWORD_VALUE = _VALUE.replace(
    r"""[^\s"'\\&,;)}\]]++""", r"""[^\s"'](?:[^\s"'&,;)}]|[&,;)}](?![\w.-]{1,40}=)(?=[^\s"',)}]))*+"""
)
_NAME = r"""(?:\\?"([^"\\]{1,100})\\?"|'([^']{1,100})'|((?-i:[A-Z][a-z]+(?: [A-Z][a-z]+\b(?![=:])){1,3})|\w[\w.$\\-]*+(?<!\.)|\w[\w$-]*+))"""
_EXTENSION = r"(?: ?x\d{1,5})?(?![\w-]|[.:,]\d)"
_TOKEN_SHAPES = (
    r"eyJ[\w-]{8,}+\.[\w-]{4,}+\.[\w-]*+|(?:AKIA|ASIA)[A-Z\d]{16}|gh[pousr]_\w{20,}+|github_pat_\w{20,}+|"
    r"glpat-[\w-]{16,}+|sk-[\w-]{16,}+|[srp]k_(?:live|test)_\w{8,}+|whsec_[\w+/=]{12,}+|xox[a-z]-[\w-]{10,}+|"
    r"AIza[\w-]{30,}+|(?:hf|npm)_[A-Za-z\d]{30,}+|SG\.[\w-]{16,}+\.[\w-]{16,}+|hvs\.[\w-]{20,}+|ya29\.[\w.-]{20,}+"
)

RECOGNISERS = (
    _rule("SECRET", "://", r"://([^\s/:@]{0,100}+:[^\s/]{1,300}|[^\s/:@]{1,300})@(?=[\w\[])"),
    _rule(
        "SECRET",
        r"hooks\.slack|webhooks/",
        r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]++)",
    ),
    _rule(
        "SECRET",
        "bearer|basic|authorization",
        r"(?i)(?:\bbearer|\bbasic(?= \S{8})|authorization\W{1,5}token) ([\w.~+/-]{6,}+=*+)",
        _token,
    ),
    _rule(
        "SECRET", "cookie", rf"(?i)cookie{_IS}\"?([^\s\"';=]++=[^\s\"';]*+(?:; ?[^\s\"';=]++=[^\s\"';]*+)*+)"
    ),
    _rule(
        "SECRET",
        "pass|pwd",
        rf"(?i)(?:pass(?:word|wd|phrase)|(?<![a-z])pass|(?<![a-z])(?-i:pwd|Pwd)|_pwd){_IS}{_PASSWORD_VALUE}",
        _password,
    ),
    _rule(
        "SECRET",
        "pass|identified|-token|-key",
        rf"""(?i)(?:--(?:password|token|api-key) (?!-)|(?:password|identified by) (?=["'])|<password>(?=[^<])|"""
        rf"password is (?=\S{{0,40}}[\d!@#$%]))(?:([^\s<\"']++)|{_VALUE})",
        _password,
    ),
    _rule(
        "SECRET",
        "secret|token|key|credential|sig|sess|auth",
        r"(?i)(?:secret|token|credentials?|signature|(?:api|access|private|secret|signing|account|license|encryption)"
        rf"[_-]?key(?:_base)?|session[_-]?id|authorization|(?<![a-z])auth|(?<=[?&])(?:sig|key)){_IS}{_VALUE}",
        _token,
    ),
    _rule("SECRET", r"eyj|akia|asia|aiza|[_.-]", rf"(?<![\w-])(?:{_TOKEN_SHAPES})"),
    _rule(
        "EMAIL",
        "@|%40",
        r"(?<![\w.+%-])\w[\w.+%'-]{0,80}(?:@|%40)(?:[\w-]{1,63}+\.){1,8}(?!service\b)[^\W\d_]{2,24}\b",
        lambda value, _: "email " + value.lower().replace("%40", "@"),
    ),
    _rule(
        "IBAN",
        r"[a-z]{2}\d\d",
        r"(?a)\b[A-Za-z]{2}\d\d(?:[A-Za-z\d]{11,30}|(?: [A-Za-z\d]{4}){2,7}(?: [A-Za-z\d]{1,3})?)\b",
        _iban,
    ),
    _rule("SECRET", r"[\w+/-]{32}", r"(?<![\w+/-])[A-Za-z\d+/_-]{32,}+={0,2}", _random_looking),
    _rule("MAC", r":\w\w:\w\w:\w\w:", r"(?i)(?<![\w:])[\da-f]{2}(?::[\da-f]{2}){5}(?!:?\w)"),
    _rule(
        "IP",
        r"::|:\w+:\w+:\w+:",
        r"(?<![\w.])(?<![\da-fA-F:]:)(?:[\da-fA-F]{0,4}:){2,8}(?:\d{1,3}(?:\.\d{1,3}){3}|[\da-fA-F]{1,5})?(?!\w)",
        _ipv6,
    ),
    _rule("IP", r"\.\d+\.\d", r"(?<!\d)(?<!\d\.)\d{1,3}(?:\.\d{1,3}){3}(?!\d|\.\d{1,3}(?![\d:]))", _ipv4),
    _rule(
        "IP",
        r"-\d+-\d+-\d",
        r"(?<![\d.])(?<!\d\d-)\d{1,3}(?:-\d{1,3}){3}(?=[.-][a-zA-Z])|(?<=\bip-)\d{1,3}(?:-\d{1,3}){3}\b",
        _ipv4,
    ),
    _rule(
        "CARD",
        r"\d{4}",
        r"(?<![\w-])(?<!\d[.,])(?:\d{12,19}|\d{4}(?: \d{4}){3}(?: \d{3}\b(?=[.,]|$))?|\d{4}(?:-\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{4,5})(?![\w-]|\.\d)",
        _card,
    ),
    _rule(
        "ID",
        r"\d\d",
        r"(?<![\w.-])(?:\d{3}-\d\d-\d{4}|\d{3}\.\d{3}\.\d{3}-\d\d|[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D])(?![\w-])",
    ),
    _rule(
        "ID",
        "ssn|social|passport|licen|national|tax|aadhaar|nino",
        r"(?i)(?:\bssn|social.security|passport|driver'?s?.licen[sc]e|national.?id|tax.?id|aadhaar|\bnino)"
        r"(?:.?(?:number|no))?(?: is)?\W{1,4}([a-z]{0,3}\d[\d -]{4,18}\d[a-z]?)\b",
    ),
    _rule(
        "PHONE",
        r"\+\d",
        rf"(?<![\w:.+])\+[1-9]\d{{0,14}}(?: ?\(\d{{1,4}}\) ?\d{{0,4}})?(?:[ .-]\d{{1,8}}){{0,5}}{_EXTENSION}",
        _phone(8),
    ),
    _rule(
        "PHONE",
        r"\d{3}",
        rf"(?<![\w:./-])(?:\(\d{{2,4}}\) ?\d{{3,4}}[ -]\d{{3,4}}|(?:(?:00)?1-)?\d{{3}}-\d{{3}}-\d{{4}}|\d{{3}}\.\d{{3}}\.\d{{4}}){_EXTENSION}",
        _phone(8),
    ),
    _rule(
        "PHONE",
        r"0\d",
        rf"(?<![\w:./,+-])(?<!\d )0[1-9]\d{{0,3}}(?:(?: \d{{2,4}}){{2,4}}|(?:\.\d\d){{4}}){_EXTENSION}",
        _phone(10),
    ),
    _rule(
        "PHONE",
        "phone|tel|mobile|fax|call me|msisdn",
        rf"(?i)(?:phone|\btel|mobile|\bfax|call me|msisdn)(?:.?(?:number|no))?(?: is| at| on)?[\s\"':=.#]{{1,4}}"
        rf"([(+]?\d[\d ().-]{{5,20}}\d){_EXTENSION}",
        _phone(7),
    ),
    _rule(
        "USER",
        "user|login|name|author|customer|logname",
        r"(?i)(?:(?<![a-z])(?:r?user|login|author|customer)(?:[._-]?name)?|logname|surname|"
        rf"(?:first|last|full|given|family|display|account)[_-]?name)(?:=|\\?\"(?::|=) ?){_NAME}|"
        rf"(?:^[\s+-]{{0,20}}user|user.?name|login.name): {_NAME}",
        _user,
    ),
    _rule(
        "USER",
        "user|for |role ",
        r"""(?i)\b(?:user|role) \\?["']([^"'\\]{1,100})\\?["']|\b(?:invalid|illegal|for|by|as) user +(?!from\b|\[)([\w$-]++(?:\.\w++)*+)(?![=:]\S)|"""
        r"\b(?:(?:password|publickey|none|keyboard-interactive/pam)(?= for \S+ from)|authentication failures) for (?!invalid )([\w.$-]++)|"
        r"\buser ([\w.-]++)(?= (?:logged|signed|authenticated))",
        _user,
    ),
    _rule("USER", "home/|users", r"(?:(?<![\w>])/home/|/Users/|\\Users\\{1,2})([\w.-]++)", _user),
    _rule("USER", r" \[\d", r"(?<=>) \S{1,50} ([\w.-]++) \[\d\d/", _user),
    _rule("USER", "-by: |author: ", r"(?i)(?:-by|author): ([^<\n]{1,100}?)(?= <|\s*$)", _user),
)
