"""Fills the Markdown templates. Every value is escaped on its way in."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from daytwo.report import level_phrases, phrases
from daytwo.report.escaping import markdown_text


class Url(str):
    """Already percent-encoded, and so safe as a link's target."""


@cache
def _templates() -> Environment:
    return Environment(
        loader=PackageLoader("daytwo.report"),
        finalize=lambda value: value if isinstance(value, Url) else markdown_text(value),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def render(template: str, **values: object) -> str:
    return (
        _templates()
        .get_template(f"{template}.md.jinja")
        .render(say=phrases, of_level=level_phrases, **values)
    )
