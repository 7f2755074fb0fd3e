"""What is redacted, in order. Every pattern runs in time linear in the line."""

from daytwo.rca.redaction import identities
from daytwo.rca.redaction.commands import COMMANDS
from daytwo.rca.redaction.headers import HEADERS
from daytwo.rca.redaction.recogniser import IS, PASSWORD_VALUE, VALUE, rule
from daytwo.rca.redaction.rows import ROWS

_NAME = (
    r"""(?:\\?"([^"\\]{1,100})\\?"|'([^']{1,100})'"""
    r"""|((?-i:[A-Z][a-z]+(?: [A-Z][a-z]+\b(?![=:])){1,3})|\w[\w.$\\-]*+(?<!\.)|\w[\w$-]*+))"""
)
_EXTENSION = r"(?: ?x\d{1,5})?(?![\w-]|[.:,]\d)"
_TOKEN_SHAPES = (
    r"eyJ[\w-]{8,}+\.[\w-]{4,}+\.[\w-]*+|(?:AKIA|ASIA)[A-Z\d]{16}|gh[pousr]_\w{20,}+|github_pat_\w{20,}+|"
    r"glpat-[\w-]{16,}+|sk-[\w-]{16,}+|[srp]k_(?:live|test)_\w{8,}+|whsec_[\w+/=]{12,}+|xox[a-z]-[\w-]{10,}+|"
    r"AIza[\w-]{30,}+|(?:hf|npm)_[A-Za-z\d]{30,}+|SG\.[\w-]{16,}+\.[\w-]{16,}+|hvs\.[\w-]{20,}+|ya29\.[\w.-]{20,}+"
)

RECOGNISERS = (
    *ROWS,
    *HEADERS,
    rule("SECRET", "://", r"://([^\s/:@]{0,100}+:[^\s/]{1,300}|[^\s/:@]{1,300})@(?=[\w\[])"),
    rule(
        "SECRET",
        r"hooks\.slack|webhooks/",
        r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]++)",
    ),
    rule(
        "SECRET",
        "bearer|basic|authorization",
        r"(?i)(?:\bbearer|\bbasic(?= \S{8})|authorization\W{1,5}token) ([\w.~+/-]{6,}+=*+)",
        identities.token,
    ),
    rule(
        "SECRET",
        "pass|pwd",
        rf"(?i)(?:pass(?:word|wd|phrase|code)|(?:(?<![a-z])|ssh)pass|(?<![a-z])(?-i:pwd|Pwd)|_pwd)"
        rf"{IS}{PASSWORD_VALUE}",
        identities.password_unless_prose,
    ),
    *COMMANDS,
    rule(
        "SECRET",
        "pass|identified",
        rf"""(?i)(?:(?:password|identified (?:with \w+ )?by) (?=["'])"""
        rf"""|<password>(?=[^<])|"""
        rf"password is (?=\S{{0,40}}[\d!@#$%]))(?:([^\s<\"']++)|{VALUE})",
        identities.password,
    ),
    rule(
        "SECRET",
        "secret|token|key|credential|sig|sess|auth",
        r"(?i)(?:secret|token|credentials?|signature|(?:api|access|private|secret|signing|account|license"
        r"|encryption|subscription|master|app|application|auth|client.secret|storage)"
        rf"[_-]?key(?:_base)?|session[_-]?id|authorization|(?<![a-z])auth|(?<=[?&])(?:sig|key)){IS}{VALUE}",
        identities.token,
    ),
    rule("SECRET", "code=|ticket=|saml", r"[?&](?:code|ticket|SAMLResponse)=([\w.%~+/-]{12,}+=*+)"),
    rule("SECRET", r"eyj|akia|asia|aiza|[_.-]", rf"(?<![\w-])(?:{_TOKEN_SHAPES})"),
    rule(
        "EMAIL",
        "@|%40",
        r"(?<![\w.+%-])\w[\w.+%'-]{0,80}(?:@|%40)(?:[\w-]{1,63}+\.){1,8}(?!service\b)[^\W\d_]{2,24}\b",
        lambda value, _: "email " + value.lower().replace("%40", "@"),
    ),
    rule(
        "IBAN",
        r"[a-z]{2}\d\d",
        r"(?a)\b[A-Za-z]{2}\d\d(?:[A-Za-z\d]{11,30}|(?: [A-Za-z\d]{4}){2,7}(?: [A-Za-z\d]{1,3})?)\b",
        identities.iban,
    ),
    rule("SECRET", r"[\w+/-]{32}", r"(?<![\w+/-])[A-Za-z\d+/_-]{32,}+={0,2}", identities.random_looking),
    rule("MAC", r":\w\w:\w\w:\w\w:", r"(?i)(?<![\w:])[\da-f]{2}(?::[\da-f]{2}){5}(?!:?\w)"),
    rule(
        "IP",
        r"::|:\w+:\w+:\w+:",
        r"(?<![\w.])(?<![\da-fA-F:]:)(?:[\da-fA-F]{0,4}:){2,8}(?:\d{1,3}(?:\.\d{1,3}){3}|[\da-fA-F]{1,5})?(?!\w)",
        identities.ipv6,
    ),
    rule(
        "IP",
        r"\.\d+\.\d",
        r"(?<!\d)(?<!\d\.)\d{1,3}(?:\.\d{1,3}){3}(?!\d|\.\d{1,3}(?![\d:]))",
        identities.ipv4,
    ),
    rule(
        "IP",
        r"-\d+-\d+-\d",
        r"(?<![\d.])(?<!\d\d-)\d{1,3}(?:-\d{1,3}){3}(?=[.-][a-zA-Z])|(?<=\bip-)\d{1,3}(?:-\d{1,3}){3}\b",
        identities.ipv4,
    ),
    rule(
        "CARD",
        r"\d{4}",
        r"(?<![\w-])(?<!\d[.,])(?:\d{12,19}|\d{4}(?: \d{4}){3}(?: \d{3}\b(?=[.,]|$))?"
        r"|\d{4}(?:-\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{4,5})(?![\w-]|\.\d)",
        identities.card,
    ),
    rule(
        "ID",
        r"\d\d",
        r"(?<![\w.-])(?:\d{3}-\d\d-\d{4}|\d{3}\.\d{3}\.\d{3}-\d\d"
        r"|[A-CEGHJ-PR-TW-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D])(?![\w-])",
    ),
    rule(
        "ID",
        "ssn|social|passport|licen|national|tax|aadhaar|nino",
        r"(?i)(?:\bssn|social.security|passport|driver'?s?.licen[sc]e|national.?id|tax.?id|aadhaar|\bnino)"
        r"(?:.?(?:number|no))?(?: is)?\W{1,4}([a-z]{0,3}\d[\d -]{4,18}\d[a-z]?)\b",
    ),
    rule(
        "PHONE",
        r"\+\d",
        rf"(?<![\w:.+])\+[1-9]\d{{0,14}}(?: ?\(\d{{1,4}}\) ?\d{{0,4}})?(?:[ .-]\d{{1,8}}){{0,5}}{_EXTENSION}",
        identities.phone(8),
    ),
    rule(
        "PHONE",
        r"\d{3}",
        rf"(?<![\w:./-])(?:\(\d{{2,4}}\) ?\d{{3,4}}[ -]\d{{3,4}}"
        rf"|(?:(?:00)?1-)?\d{{3}}-\d{{3}}-\d{{4}}|\d{{3}}\.\d{{3}}\.\d{{4}}){_EXTENSION}",
        identities.phone(8),
    ),
    rule(
        "PHONE",
        r"0\d",
        rf"(?<![\w:./,+-])(?<!\d )0[1-9]\d{{0,3}}(?:(?: \d{{2,4}}){{2,4}}|(?:\.\d\d){{4}}){_EXTENSION}",
        identities.phone(10),
    ),
    rule(
        "PHONE",
        "phone|tel|mobile|fax|call me|msisdn",
        rf"(?i)(?:phone|\btel|mobile|\bfax|call me|msisdn)(?:.?(?:number|no))?"
        rf"(?: is| at| on)?[\s\"':=.#]{{1,4}}"
        rf"([(+]?\d[\d ().-]{{5,20}}\d){_EXTENSION}",
        identities.phone(7),
    ),
    rule(
        "USER",
        "user|login|name|author|customer|logname",
        r"(?i)(?:(?<![a-z])(?:r?user|login|author|customer)(?:[._-]?name)?|logname|surname|"
        rf"(?:first|last|full|given|family|display|account)[_-]?name)(?:=|\\?\"(?::|=) ?){_NAME}|"
        rf"(?:^[\s+-]{{0,20}}user|user.?name|login.name): {_NAME}",
        identities.user,
    ),
    rule(
        "USER",
        "user|for |role ",
        r"""(?i)\b(?:user|role) \\?["']([^"'\\]{1,100})\\?["']"""
        r"""|\b(?:invalid|illegal|for|by|as) user +(?!from\b|\[)([\w$-]++(?>(?:\.\w++)*))(?![=:]\S)|"""
        r"\b(?:(?:password|publickey|none|keyboard-interactive/pam)(?= for \S+ from)|authentication failures)"
        r" for (?!invalid )([\w.$-]++)|"
        r"\buser ([\w.-]++)(?= (?:logged|signed|authenticated))",
        identities.user,
    ),
    rule(
        "USER",
        "home/|users",
        r"(?:(?<![\w>])(?<!GET )(?<!POST )/home/|/Users/|\\Users\\{1,2})([\w.-]++)",
        identities.user,
    ),
    rule("USER", r" \[\d", r"(?<=>) \S{1,50} ([\w.-]++) \[\d\d/", identities.user),
    rule("USER", "-by: |author: ", r"(?i)(?:-by|author): ([^<\n]{1,100}?)(?= <|\s*$)", identities.user),
)
