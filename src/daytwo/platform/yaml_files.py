"""Reads YAML that a candidate may have written, within limits."""

import functools
import json
from dataclasses import dataclass
from typing import Any

import yaml

MOST_VALUES = 20_000
MOST_BYTES = 200_000
"""Of one file, with its aliases written out."""
MOST_LEVELS = 32

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class ManifestError(ValueError):
    """A file cannot be synced. The message names it."""


@dataclass
class _Size:
    anchor: str | None = None
    values: int = 1
    text_bytes: int = 0
    levels: int = 0


def _check_size(text: str) -> None:
    """Aliases can make a small file huge or endless, so it is measured before any of it is built."""
    open_nodes, anchored = [_Size()], dict[str | None, _Size]()
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append(_Size(event.anchor, levels=1))
            # An alias to a collection from inside it has no end.
            anchored[event.anchor], size = _Size(values=MOST_VALUES), _Size(values=0)
        elif isinstance(event, yaml.CollectionEndEvent):
            size = open_nodes.pop()
            anchored[size.anchor] = size
        elif isinstance(event, yaml.ScalarEvent):
            size = anchored[event.anchor] = _Size(text_bytes=len(event.value.encode()))
        elif isinstance(event, yaml.AliasEvent):
            size = anchored.get(event.anchor, _Size())
        else:
            continue
        holder = open_nodes[-1]
        holder.values += size.values
        holder.text_bytes += size.text_bytes
        holder.levels = max(holder.levels, size.levels + 1)
        if len(open_nodes) - 1 + size.levels > MOST_LEVELS:
            raise ValueError(f"it is too large: it nests more than {MOST_LEVELS} levels")
        if holder.values > MOST_VALUES or holder.text_bytes > MOST_BYTES:
            raise ValueError(
                f"with its aliases written out, it holds more than {MOST_VALUES:,} values "
                f"or {MOST_BYTES:,} bytes"
            )


@functools.lru_cache(maxsize=256)
def as_json(text: str) -> str:
    _check_size(text)
    documents = [document for document in yaml.load_all(text, _Loader) if document is not None]
    return json.dumps(documents, default=str, allow_nan=False)


def documents(path: str, text: str) -> list[dict[str, Any]]:
    try:
        found: list[dict[str, Any]] = json.loads(as_json(text))
    # A value that does not fit its tag, such as `!!bool maybe`, fails with whatever its reader meets.
    except (yaml.YAMLError, ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise ManifestError(f"{path} is not valid YAML: {' '.join(str(error).split())[:1000]}") from None
    return found
