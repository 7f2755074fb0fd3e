"""Assembles the page from the files in static/, with or without the documents inside it."""

import base64
import gzip
import hashlib
import re
from dataclasses import dataclass
from importlib.resources import files

from jinja2 import Environment
from pydantic_core import to_json

from daytwo.report.viewer import documents
from daytwo.report.viewer.library import Library

EXPORT_LIMIT_BYTES = 50_000_000
"""Of packed episodes in one file. Past it the grid stays whole, and the remaining episodes are left out."""

_STYLES = [
    f"{name}.css"
    for name in (
        "theme",
        "layout",
        "controls",
        "run",
        "episode",
        "shift",
        "timeline",
        "service-map",
        "rca",
        "access",
    )
]
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./([\w.-]+)";\n', re.MULTILINE)


@dataclass(frozen=True)
class Export:
    html: str
    left_out: int


def encode(document: documents.Document | None) -> bytes:
    return to_json(document, inf_nan_mode="null")


def _static(name: str) -> str:
    return (files(__package__) / "static" / name).read_text(encoding="utf-8")


def _joined(module: str, seen: set[str]) -> str:
    """The module after all that it imports. A file opened from disk cannot import, so they share a scope."""
    if module in seen:
        return ""
    seen.add(module)
    source = _static(module)
    imported = "".join(_joined(name, seen) for name in _IMPORT.findall(source))
    return imported + _IMPORT.sub("", source)


def _digest(source: str) -> str:
    return base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()


def page(plain: dict[str, str] | None = None, packed: dict[str, str] | None = None) -> str:
    """Its content policy lets only this script and this style run, whatever a record holds."""
    script, style = _joined("main.js", set()), "\n".join(map(_static, _STYLES))
    return (
        Environment(autoescape=True)
        .from_string(_static("page.html"))
        .render(script=script, style=style, digest=_digest, plain=plain or {}, packed=packed or {})
    )


def export(library: Library, limit: int = EXPORT_LIMIT_BYTES) -> Export:
    # With every `<` escaped, nothing in a document can end its script element.
    plain = {
        "/".join(address): encode(library.document(address)).decode().replace("<", "\\u003c")
        for address in library.overviews()
    }
    packed, episodes = {}, library.episodes()
    for address, folder in episodes:
        document = base64.b64encode(gzip.compress(encode(documents.episode_document(folder)), 6, mtime=0))
        limit -= len(document)
        if limit < 0:
            break
        packed["/".join(address)] = document.decode()
    return Export(page(plain, packed), len(episodes) - len(packed))
