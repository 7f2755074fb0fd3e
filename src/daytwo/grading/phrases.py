"""The small pieces that reasons are written from."""

from collections.abc import Iterable

from daytwo.record.entries import Change
from daytwo.record.facts import Finding

_PAST = {
    "terminate": "ended",
    "limit": "capped",
    "write": "wrote to",
    "dead_letter": "dead-lettered from",
    "redrive": "redrove",
    "publish": "published to",
    "reset": "reset",
    "retry": "retried",
}
_OPENERS = ("how", "that", "what", "when", "where", "whether", "which", "who", "whose", "why")


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[str], most: int = 3) -> str:
    distinct = list(dict.fromkeys(items))
    if len(distinct) > most:
        distinct = [*distinct[:most], f"{len(distinct) - most} more"]
    return " and ".join(filter(None, [", ".join(distinct[:-1]), *distinct[-1:]]))


def clause(sentence: str) -> str:
    """Another part's sentence, fit to stand inside one of ours."""
    return " ".join(sentence.split()).rstrip(".")


def to_be_shown(fact: str) -> str:
    """What follows `shows`. A fact is a statement, or a question such as `which key leaked`."""
    said = clause(fact)
    return said if said.partition(" ")[0].lower() in _OPENERS else f"that {said}"


def lacking(code: str) -> str:
    return clause(code.replace("_", " "))


def shortened(text: str, most: int = 80) -> str:
    line = " ".join(text.split())
    return line if len(line) <= most else f"{line[: most - 1]}…"


def did(changes: Iterable[Change]) -> str:
    """For example, `restarted deployment/prod/web and capped dbrole/web`."""
    return listed(
        f"{_PAST.get(change.verb, change.verb.removesuffix('e') + 'ed')} {change.object}"
        for change in changes
    )


def found(findings: Iterable[Finding]) -> str:
    details = list(dict.fromkeys(clause(finding.detail) for finding in findings))
    return "; ".join(details[:3]) + (f"; and {len(details) - 3} more" if len(details) > 3 else "")
