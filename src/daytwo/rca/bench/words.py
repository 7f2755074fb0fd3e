"""Matching cause words in an answer: plainly, and strictly, where denials and pasted logs do not count."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

_PASTED_RUN = 6
_DENIED_BEFORE = re.compile(
    r"(?:\b(?:not|never|nor|neither|\w+n t)(?: really| actually)?"
    r"(?: (?:an?|the|any|caused by|due to|because of|related to|from|about)(?: \w+){0,3}?)?"
    r"|\b(?:rather than|instead of|ruled? out|rules out|unrelated to|nothing to do with|nothing wrong with"
    r"|there (?:is|was|are|were) no|no (?:signs?|evidence) of)(?: \w+){0,3}?) $"
)
_DENIED_AFTER = re.compile(
    r"\w*(?: \w+){0,2}? (?:(?:is|are|was|were|looks?|can be) "
    r"(?:fine|healthy|normal|ok|unrelated|innocent|ruled out|a red herring)"
    r"|(?:(?:is|are|was|were) not|\w+n t) "
    r"(?:the (?:root )?(?:cause|problem|issue|reason)|to blame|at fault|involved))\b"
)


def plain(text: str) -> str:
    """Lower case, with each run of anything but letters and digits as one space."""
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


def _places(text: str, group: Sequence[str]) -> Iterator[re.Match[str]]:
    for word in group:
        yield from re.finditer(rf"\b{re.escape(plain(word))}", text)


def holds(text: str, groups: Sequence[Sequence[str]]) -> bool:
    """Whether the text has a word from each group. A word matches at the start of a longer one."""
    return all(any(_places(plain(text), group)) for group in groups)


def asserts(text: str, groups: Sequence[Sequence[str]]) -> bool:
    """As `holds`, counting only words that their clause does not deny."""
    clauses = [plain(clause) for clause in re.split(r"[.,;:!?](?:\s|$)|[()|]| but ", text)]
    return all(
        any(
            not _DENIED_BEFORE.search(clause[: place.start()])
            and not _DENIED_AFTER.match(clause, place.end())
            for clause in clauses
            for place in _places(clause, group)
        )
        for group in groups
    )


def _words(text: str) -> list[re.Match[str]]:
    # Numbers and placeholders are skipped, so that redaction does not hide a copy.
    return [word for word in re.finditer(r"<[A-Z]+_\d+>|[^\W_]+", text) if word[0].isalpha()]


@lru_cache(maxsize=4)
def _runs(logs: str) -> frozenset[tuple[str, ...]]:
    words = [word[0].lower() for word in _words(logs.replace("\\n", " ").replace("\\t", " "))]
    return frozenset(zip(*(words[shift:] for shift in range(_PASTED_RUN)), strict=False))


def own_words(text: str, logs: str) -> str:
    """The text without its runs of six or more words from the logs."""
    words, runs = _words(text), _runs(logs)
    kept = list(text)
    for start in range(len(words) - _PASTED_RUN + 1):
        run = words[start : start + _PASTED_RUN]
        if tuple(word[0].lower() for word in run) in runs:
            kept[run[0].start() : run[-1].end()] = "|" * (run[-1].end() - run[0].start())
    return "".join(kept)
