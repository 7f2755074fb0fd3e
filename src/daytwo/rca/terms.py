"""The words and identifiers of a text, in a form in which a log line and a diff can be compared."""

import re

_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z\d]{0,60}+(?:[._-][A-Za-z][A-Za-z\d]{0,60}+){0,8}")
_PART = re.compile(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_FILLER = (
    "the and for with from that this not are was has have will can could into when while after before than "
    "new get set add use err error fail failed failure exception warn warning info debug log logger return "
    "def func function class public private static final const let var import package self true false null "
    "nil none string str int void else try catch raise throw async await http https com org java src main "
    "name value type data code message msg status request req response res call line file test time "
    "app internal context ctx all any one out too per via now only more its"
)
_GENERIC_NAME_PARTS = frozenset({"service", "svc", "api", "app", "server", "prod", "production"})


def _stem(word: str) -> str:
    word = re.sub(r"(?<=\w{3})(?:ies|ied)$", "y", word)
    return re.sub(r"(?<=\w{3})(?:ing|ed|es|e|(?<!s)s)$", "", word)


_FILLER_STEMS = frozenset(map(_stem, _FILLER.split()))


def stems(text: str) -> list[str]:
    return [_stem(part.lower()) for part in _PART.findall(text)]


def terms(text: str) -> dict[str, str]:
    """Each term with a spelling of it. A term with spaces is an identifier of several words."""
    found: dict[str, str] = {}
    for identifier in _IDENTIFIER.findall(text):
        for piece in dict.fromkeys([identifier, *identifier.split(".")]):
            parts = _PART.findall(piece)
            words = [_stem(part.lower()) for part in parts]
            telling = [len(word) > 2 and word not in _FILLER_STEMS for word in words]
            if len(words) > 1 and any(telling) and len(piece) > 6:
                found.setdefault(" ".join(words), piece)
            for word, part, tells in zip(words, parts, telling, strict=True):
                if tells:
                    found.setdefault(word, part.lower())
    return found


def name_stems(service: str) -> list[str]:
    """What tells this service's name apart: `tax` in `taxservice` or `tax-api`."""
    parts = [re.sub(r"(?<=\w{2})(?:service|svc)$", "", part.lower()) for part in _PART.findall(service)]
    return [_stem(part) for part in parts if part not in _GENERIC_NAME_PARTS] or stems(service)


def mentions(text: str, service: str) -> bool:
    """Whether the text holds the service's whole name."""
    if service.lower() not in text.lower():
        return False
    return bool(re.search(rf"(?i)(?<![a-z\d])(?<![a-z]-){re.escape(service)}(?![a-z\d]|-[a-z]+\b)", text))
