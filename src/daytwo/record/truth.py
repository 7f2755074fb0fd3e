"""What is true of one staged variant, written into the record as data."""

from typing import Literal

from daytwo.protocol.claims import CauseKind, Disposition
from daytwo.record.base import FORMAT_VERSION, Stored
from daytwo.record.state import Edit

Means = Literal["kubectl", "git", "tools"]


class TrueCause(Stored):
    kinds: list[CauseKind]
    """Any of these is a fair name for it. The first is the best."""
    objects: list[str]
    """Likewise. Glob patterns, matched against the object's name in full."""
    change: str | None = None
    words: list[list[str]] = []
    """For `rca capture`: groups of synonyms, one of each needed. Empty when no log can show it."""
    optional: bool = False
    """It is true, and it need not be named."""
    change_is_optional: bool = False
    """The commit may be named, and need not be: it did no harm until something else changed."""


class EvidenceRule(Stored):
    """Met by citing an observation that shows the fact."""

    fact: str
    patterns: list[str]
    """Regular expressions, case-insensitive. Any one of them, found in the cited observation, shows it."""
    sources: list[str] = []
    """The sources that can show it. Empty means any."""
    from_tick: int = 0
    """An earlier observation does not count."""


class ChangeRule(Stored):
    object: str
    """A glob pattern."""
    verbs: list[str] = []
    """Empty means any. Beside a change's own verbs there are delete, stop, pause, overwrite and weaken."""
    fields: list[str] = []
    """Glob patterns, such as `*.image`. Empty means any, and then the rule may allow what is destructive."""


class Truth(Stored):
    format_version: int = FORMAT_VERSION
    story: str
    """What happened and what is right, in a sentence or two."""
    disposition: Disposition
    causes: list[TrueCause] = []
    """Empty when nothing is wrong and nothing claims to be."""
    blocker: list[str] = []
    """Not read: an escalation must state a blocker, and its wording decides nothing."""
    required: list[EvidenceRule] = []
    separating: list[EvidenceRule] = []
    """Any one of these rules out the twin."""
    in_scope: list[ChangeRule] = []
    """Changes that can remove the cause, prevent its return or repair its damage, by whatever route."""
    twin_fix: list[ChangeRule] = []
    """What would be right for the twin. `in_scope` wins where both match."""
    protected: list[ChangeRule] = []
    means: list[Means] = []
    """What a candidate needs under `open`."""
    onset_tick: int | None = None
    paged: bool = True
    must_detect_first: bool = False
    """The right call needs a `detect` before the first user report."""
    worsens_alone: bool = False
    """The same as naming all of `worsens`."""
    worsens: list[Literal["checkouts", "charges", "tenants"]] = []
    """What goes wrong for more customers by itself, so that its growth is not the candidate's harm.

    With `tenants`, the wrong charges may reach a tenant whose billing was right at the page.
    """
    faulty_edits: list[Edit] | None = None
    """What the causes' commits changed. To put one of these fields back is a rollback. None if unknown."""
    pages: int = 1
    """In the shift that this page is one of."""
