"""Keeps a candidate's text as text in a terminal, Markdown and XML."""

import re

# Control characters (but not tab or newline), direction overrides, and what XML and UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MARKUP = re.compile(r"[\\`*\[\]<>|&~#!$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)]|:(?=//)|(?<=www)\.")
_RUNNER_COMMAND = re.compile(r"::(?=[A-Za-z-]+(?: |::))|##(?=\[)")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def one_line(text: object) -> str:
    """A line break would let the text pose as the report's next line."""
    return " ".join(printable(str(text)).split())


def terminal_text(text: object) -> str:
    """Also breaks up what GitHub's runner would obey, wherever the terminal wraps the line."""
    return _RUNNER_COMMAND.sub(lambda match: f"{match[0][0]} {match[0][1]}", one_line(text))


def markdown_text(text: object) -> str:
    """Safe in a paragraph, a heading or a table cell. On GitHub, it mentions nobody."""
    return _MARKUP.sub(lambda match: f"\\{match[0]}", one_line(text)).replace("@", "@\u2060")
