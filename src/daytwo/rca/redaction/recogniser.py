"""One way to find a value that must be hidden, and the pieces that the patterns share."""

import re
from dataclasses import dataclass
from functools import cached_property

from daytwo.rca.redaction import identities
from daytwo.rca.redaction.identities import Identify

PLACEHOLDER = re.compile(r"<[A-Z]+_\d+>")


@dataclass(frozen=True)
class Recogniser:
    kind: str
    hint: re.Pattern[str]
    """A quick look at the line in lower case, which spares most lines the pattern."""
    spelling: str
    """Its last group that matched holds the value; without groups, the whole match does."""
    identify: Identify
    """The value in its one spelling, or None when it is not of this kind after all."""
    within: str = ""
    """If given, the pattern is tried only on the parts of the line that this matches."""

    # Most are never needed in a run, and compiling them all takes a tenth of a second.
    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self.spelling)


def rule(
    kind: str, hint: str, pattern: str, identify: Identify = identities.itself, within: str = ""
) -> Recogniser:
    return Recogniser(kind, re.compile(hint), pattern, identify, within)


IS = r"""(?:\\?["'])?\]? {0,8}(?::=|=>|[:=](?![:=]))[ \t]{0,8}(?:\[\]string\{|\[|[bu](?=["']))?"""
# The closing quote may have been cut off with the end of the line.
QUOTED = r"""\\"([^"\\]{1,4000}+)|"((?>(?:[^"\\]|\\.){1,4000}))|'([^']{1,4000}+)"""
VALUE = rf"""(?:{QUOTED}|([^\s"'\\&,;)}}\]]++))"""
_PASSWORD_MARK = r"""[&,;)}](?![\w.-]{1,40}=)(?=[^\s"',)}])"""
PASSWORD_VALUE = rf"""(?:{QUOTED}|([^\s"'](?>(?:[^\s"'&,;)}}]|{_PASSWORD_MARK})*)))"""
