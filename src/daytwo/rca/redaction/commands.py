"""Secrets on command lines, as a shell traces them and as programs print a list of arguments."""

from daytwo.rca.redaction import identities
from daytwo.rca.redaction.recogniser import Recogniser, rule

# Between two arguments: spaces, or the `', '` of a list, whose next quote is left for the value.
_NEXT = r"""(?:\\?["'], ?(?=\\?["'])|["']? ++)"""
_WORD = r"""(?:\\"([^"\\]{1,500}+)|"([^"]{1,500}+)|'([^']{1,500}+)|((?!-)(?>(?:[^\s"'\\]|\\(?!["nt]))+)))"""
_START = r"""(?<![^\s"'\[])"""
_PAIR = r"""(?:\\"([^"\\:]*+:[^"\\]++)|"([^":]*+:[^"]++)|'([^':]*+:[^']++)|([^\s"':%,]*+[:%,][^\s"'\\]++))"""

# A short option means a password only to the programs named beside it.
_SHORT_OPTIONS = {
    "-p": r"(?:docker|podman|buildah|skopeo|oras|crane|helm|az|oc|cf)\W[^|;&]{0,30}?\blogin"
    r"|mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell|rabbitmqadmin|twine|useradd|usermod",
    "-a|--pass": "redis-cli|valkey-cli|keydb-cli|redis-benchmark",
    "-P": "sqlcmd|bcp|osql|isql|ipmitool|mosquitto_[ps]ub|zip|unzip",
    "-w": "ldap(?:search|add|modify|delete|whoami|passwd)",
    "-[cAX]": "snmp(?:walk|get|set|bulkwalk)",
    "-k|-K": r"openssl\W+(?:enc|aes\S*)",
    "-[NP]": "ssh-keygen",
    "-b|--cookie": "curl",
}


def _in_command(programs: str, pattern: str) -> Recogniser:
    within = rf"(?<![\w.-])(?:{programs})(?:\.exe)?(?![\w./:=-])(?:(?! [|;] | && ).){{0,2000}}"
    return rule("SECRET", programs, pattern, identities.argument, within)


COMMANDS = (
    *(
        _in_command(programs, rf"{_START}(?:{option})(?:{_NEXT}|=){_WORD}")
        for option, programs in _SHORT_OPTIONS.items()
    ),
    _in_command(r"mysql\w*|mariadb[\w-]*|7z[ar]?|unrar|rar", rf"{_START}-p(?![\"'],){_WORD}"),
    _in_command(
        "curl|https?|xh|lftp|smbclient|rpcclient|etcdctl",
        rf"{_START}(?:-[a-zA-Z]{{0,5}}[uU]|-a|--(?:proxy-)?user|--auth)(?:{_NEXT}|=)?{_PAIR}",
    ),
    _in_command("sqlplus|sqlldr|expdp|impdp|rman", r"(?<=[\s=])[\w$#]++/([^\s@/]++)(?=@|\s|$)"),
    _in_command("htpasswd", rf"htpasswd(?= -\w*b)(?>(?: -\w+(?: \d+)?)+)(?: \S+){{1,2}} {_WORD}"),
    _in_command("rabbitmqctl", rf"(?:add_user|change_password|authenticate_user) \S+ {_WORD}"),
    _in_command("mysqladmin", rf" password {_WORD}"),
    _in_command("vault", rf"vault (?:login|operator unseal) (?!\w+=){_WORD}"),
    _in_command("mc", rf"mc (?:alias set|config host add)(?: \S+){{3}} {_WORD}"),
    _in_command("npm|yarn|pnpm", rf" set \S*(?:_auth(?:Token)?|_password|npmAuthToken) {_WORD}"),
    rule("SECRET", "auth", r'(?i:"auth")(?: "[^"]*")? "([^"]++)|\bAUTH (?:PLAIN |LOGIN )?(?=\S*\d)(\S{6,})$'),
    _in_command("net use", rf"(?i)/user:\S+ (?!/){_WORD}"),
    rule("SECRET", "sshpass", rf"\bsshpass{_NEXT}\\?[\"']?-p(?:{_NEXT})?{_WORD}", identities.argument),
    rule(
        "SECRET",
        "--from-literal",
        rf"--from-literal[= ]['\"]?[\w.-]++={_WORD}",
        identities.argument,
        r"\bsecret .*",
    ),
    rule(
        "SECRET",
        "stdin|chpasswd|sudo -s|with-token",
        rf"\b(?:echo(?: -n)?|printf(?: \S?%s\S*)?) {_WORD}"
        r"(?=[\"']? ?\|[^|]{0,200}(?:--password-stdin|--stdin|chpasswd|sudo -S|--with-token))",
        identities.argument,
    ),
    rule(
        "SECRET",
        "securestring|requirepass|masterauth|_key |_token ",
        r"(?i)\b(?:ConvertTo-SecureString(?: -String)?|requirepass|masterauth|aws_secret_access_key|"
        rf"aws_session_token) {_WORD}",
        identities.argument,
    ),
    rule(
        "SECRET",
        "pass|token|secret|key",
        rf"{_START}--?(?!no-|ask-)(?i:[\w.-]{{0,40}}(?:password|passwd|passphrase|token|secret|"
        rf"(?:api|access|secret|account|license|auth)-?key)|(?:store|key|src|dest|deststore|srcstore)?pass)"
        rf"(?:{_NEXT}){_WORD}",
        identities.argument,
    ),
)
