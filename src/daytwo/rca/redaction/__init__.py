"""Replaces personal data and secrets with placeholders. The same value always gets the same one."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from functools import partial

from daytwo.rca.logs.lines import ANSI
from daytwo.rca.logs.streams import plain_spaces
from daytwo.rca.redaction.recogniser import PLACEHOLDER, Recogniser
from daytwo.rca.redaction.recognisers import RECOGNISERS
from daytwo.rca.redaction.rows import OPEN_ROW, REST_OF_ROW

_KEY_BEGINS = re.compile(r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_ENDS = re.compile(r"-----END [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_BODY = re.compile(r"(?<![\w+/=])[A-Za-z\d+/]{16,}+={0,2}|(?<![\w+/=])[A-Za-z\d+/]++={0,2}(?=\s*$)")
_SECRET_NAME = re.compile(r"(?i)\bname: *\"?\w{0,60}(?:password|secret|token|_key)\"?\s*$")
_SETTING_VALUE = re.compile(r"\bvalue: *(\S.*?)(?=\s*$)")
_SERVICE = re.compile(r"\b(?:service|app)(?:[._]name)?\"?[=:] ?\"?([\w.-]{1,80})")
_WORD = re.compile(r"<[A-Z]+_\d+>|\w++(?>(?:[.-]\w++)*)")
# Accounts named for a role are also ordinary words, so they are replaced only where they name an account.
_ROLES = (
    "root admin administrator user test guest default system service server app api web www backup support "
    "postgres mysql redis oracle nginx git ftp ssh deploy monitor operator manager master worker client "
    "info mail http host port password secret token from for the and not with error failed timeout data"
)
_ORDINARY = frozenset(_ROLES.split())
_MOST_KNOWN = 100_000


class Redactor:
    """`services` are names that must survive, even where an account has the same name."""

    def __init__(self, services: Iterable[str] = ()) -> None:
        self._services = set(services)
        self._service_words = {word for name in self._services for word in re.split(r"[\W_]", name)}
        self._placeholders: dict[bytes, str] = {}
        self._known: dict[str, str] = {}
        self._key_lines_left = 0
        self._secret_value_follows = 0
        self._row_is_open = False
        self.counts: Counter[str] = Counter()

    def __call__(self, text: str) -> str:
        """Redact a whole text. Its lines stay lines."""
        redacted = "\n".join(map(self.line, text.split("\n")))
        self._key_lines_left = self._secret_value_follows = 0
        self._row_is_open = False
        return redacted

    def line(self, text: str) -> str:
        """Redact the next line of a stream."""
        given = ANSI.sub("", text)
        plain = plain_spaces(given)
        redacted = self._redact(plain)
        return given if redacted == plain else redacted

    def _redact(self, text: str) -> str:
        text = self._across_lines(self._rest_of_row(text))
        if len(self._services) < 1000:
            self._services.update(_SERVICE.findall(text, 0, 2000))
        lower = text.lower()
        for recogniser in RECOGNISERS:
            if recogniser.hint.search(lower):
                text = self._apply(recogniser, text)
        # A name that was seen where names go is the same name in free text.
        return _WORD.sub(lambda word: self._known.get(word[0], word[0]), text) if self._known else text

    def _apply(self, recogniser: Recogniser, text: str) -> str:
        hide = partial(recogniser.pattern.sub, partial(self._replace, recogniser))
        return (
            re.sub(recogniser.within, lambda part: hide(part[0]), text) if recogniser.within else hide(text)
        )

    def _rest_of_row(self, text: str) -> str:
        """A value with a line break in it, such as an address, takes the row on to indented lines."""
        rest = REST_OF_ROW.match(text) if self._row_is_open else None
        self._row_is_open = bool(rest or OPEN_ROW.search(text)) and not text.rstrip().endswith(").")
        return (
            text[: rest.start(1)] + self._placeholder("DATA", rest[1]) + text[rest.end(1) :] if rest else text
        )

    def _placeholder(self, kind: str, value: str) -> str:
        key = hashlib.blake2s(f"{kind} {value}".encode("utf-8", "replace"), digest_size=12).digest()
        if key not in self._placeholders:
            self.counts[kind] += 1
            self._placeholders[key] = f"<{kind}_{self.counts[kind]}>"
        return self._placeholders[key]

    def _replace(self, recogniser: Recogniser, match: re.Match[str]) -> str:
        group = match.lastindex or 0
        value = match[group]
        is_service = recogniser.kind == "USER" and value in self._services
        if is_service or PLACEHOLDER.fullmatch(value) or not (identity := recogniser.identify(value, match)):
            return match[0]
        placeholder = self._placeholder(recogniser.kind, identity)
        if recogniser.kind in ("USER", "SECRET") and len(self._known) < _MOST_KNOWN:
            for word in value.split() if recogniser.kind == "USER" else [value]:
                if self._is_distinctive(word, 3 if recogniser.kind == "USER" else 6):
                    self._known.setdefault(word, placeholder)
        start, end = (edge - match.start() for edge in match.span(group))
        # A recogniser may claim only the start of what it matched.
        end = start + len(identity) if value.startswith(identity) else end
        return match[0][:start] + placeholder + match[0][end:]

    def _is_distinctive(self, word: str, shortest: int) -> bool:
        ordinary = word.lower() in _ORDINARY or word in self._service_words or word in self._services
        return shortest <= len(word) <= 200 and not ordinary and not re.fullmatch(r"[\d.]+", word)

    def _across_lines(self, text: str) -> str:
        """Private keys, and manifests that name a secret on one line and give it on the next."""

        def hide(match: re.Match[str]) -> str:
            return self._placeholder("SECRET", match[0])

        if self._secret_value_follows and (setting := _SETTING_VALUE.search(text, 0, 5000)):
            text = text[: setting.start(1)] + self._placeholder("SECRET", setting[1]) + text[setting.end(1) :]
        else:
            self._secret_value_follows = 1 if _SECRET_NAME.search(text, 0, 500) else 0
        done = ""
        while begins := _KEY_BEGINS.search(text):
            done, text = done + text[: begins.end()], text[begins.end() :]
            ends = _KEY_ENDS.search(text)
            body, text = (text[: ends.start()], text[ends.start() :]) if ends else (text, "")
            done += re.sub(r"\S(?:.*\S)?", hide, body)
            self._key_lines_left = 0 if ends else 200
        if self._key_lines_left and not done:
            in_key = len(text) < 300 and not _KEY_ENDS.search(text)
            self._key_lines_left = self._key_lines_left - 1 if in_key and _is_key_line(text) else 0
            return _KEY_BODY.sub(hide, text) if self._key_lines_left else text
        return done + text


def _is_key_line(text: str) -> bool:
    words = text.strip().lstrip("+-").split()
    return (
        len(words) <= 1
        or words[0].endswith(":")
        or (len(words[-1]) > 40 and bool(_KEY_BODY.search(words[-1])))
    )
