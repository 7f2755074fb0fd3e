"""JSON documents that are read whole: manifests, metrics, traces and lists of changes."""

import json
import re
from collections.abc import Iterator

from pydantic_core import from_json

from daytwo.errors import UsageError
from daytwo.rca.source import Source, Tree

MOST_CHARACTERS = 100_000_000
_OPENING = re.compile(r"(?>(?:\s*+(?:```|//|#).*\n)*)[\s,]*+(?=[{\[])")
_DECODER = json.JSONDecoder(strict=False)


def too_large(name: str) -> UsageError:
    return UsageError(
        f"{name} holds a document of over {MOST_CHARACTERS // 10**6} MB that is not a log. "
        "Export a shorter time, or one namespace."
    )


def _decoded(text: str, start: int) -> tuple[Tree, int | None]:
    """The value that begins there, and its end. One that breaks off is given up to there, with no end."""
    try:
        value, end = _DECODER.raw_decode(text, start)
    except (ValueError, RecursionError) as error:
        try:
            return Tree(from_json(text[start : getattr(error, "pos", None)], allow_partial=True)), None
        except (ValueError, TypeError):
            return Tree(None), None
    return Tree(value), end


def first_document(head: str) -> Tree | None:
    """None if the text does not begin as JSON."""
    opening = _OPENING.match(head)
    document = _decoded(head, opening.end())[0] if opening else Tree(None)
    return None if document.value is None else document


def json_documents(source: Source) -> Iterator[Tree]:
    """Each value, whether there is one, one to a line, or one after another."""
    text, position = source.text, 0
    while opening := _OPENING.match(text, position):
        document, end = _decoded(text, opening.end())
        yield document
        if end is None:
            source.note("the JSON is broken or cut short, and was read only up to there")
            return
        position = end
    if text[position:].strip("` \n\x1a"):
        source.note("text after the JSON was left out")
