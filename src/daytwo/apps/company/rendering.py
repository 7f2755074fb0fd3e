"""Fills in a company's templates."""

import functools
import re
from collections.abc import Iterable
from pathlib import Path

import jinja2

from daytwo.apps.company.founding import GENERAL_SHAPES
from daytwo.apps.company.model import Company

_FRAMEWORK_NAMES = re.compile(
    r"(?<![\w.\"'-])(App|Bucket|Database|DatabaseError|Rejected|Upstream|UpstreamError|Valkey)\b"
    r"|(?<![\w.])(env|flag|now)\(|(?<![\w.])(log)\.\w+\(|^\s+(count)\(",
    re.MULTILINE,
)


def _listed(things: Iterable[object]) -> str:
    *first, last = map(str, things)
    return f"{', '.join(first)} and {last}" if first else last


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=lambda value: (
            "" if isinstance(value, jinja2.Undefined) and not value._undefined_name else value
        ),
    )
    templates.filters["listed"] = _listed
    return templates


def render(template: str, company: Company, **values: object) -> str:
    """`the` gives a template the service of each shape that only one has."""
    the = {each.shape: each for each in company.services}
    known = {"the": the, "stores": company.style.store_namespace, "general_shapes": GENERAL_SHAPES}
    return _templates().get_template(template).render(company=company, **known, **values)


def with_imports(source: str, framework: str) -> str:
    """Its line that imports the framework names all that it uses, and no more."""
    line = re.compile(rf"^from {framework} import .*$", re.MULTILINE)
    body = line.split(source)[-1]
    used = sorted({name for groups in _FRAMEWORK_NAMES.findall(body) for name in groups if name})
    return line.sub(f"from {framework} import {', '.join(used)}", source)
