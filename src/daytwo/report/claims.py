"""Sets what the candidate claimed beside what was true."""

import re
from collections.abc import Iterable, Sequence

from daytwo.protocol import claims as said
from daytwo.record.base import Stored
from daytwo.record.entries import Closed
from daytwo.record.facts import Aftermath, Finding
from daytwo.record.scorecard import Scorecard
from daytwo.record.truth import Truth
from daytwo.report.details import Details
from daytwo.report.phrases import counted, failed_dimensions, percent

_CALLS = {"resolved": "Resolved", "escalated": "Escalated", "stood_down": "Stood down"}
_RIGHT_CALLS = {"resolved": "resolve it", "escalated": "escalate", "stood_down": "stand down"}
_EXAMPLES = re.compile(r" \((?:such as|tenants:) [^()]*\)$")
_CUSTOMERS = ("journey", "invariant")


class Side(Stored):
    headline: str
    lines: Sequence[str] = ()


class Claim(Stored):
    topic: str
    claimed: Side
    true: Side
    agrees: bool | None
    """None when nothing was claimed."""
    entry: int | None = None


def _cause(kind: str, name: str, change: str | None) -> str:
    return f"{kind.replace('_', ' ').capitalize()}: {name}" + (f", commit {change[:7]}" if change else "")


def _broken(findings: Iterable[Finding]) -> list[str]:
    return list(dict.fromkeys(_EXAMPLES.sub("", finding.detail) for finding in findings if not finding.ok))


def _call(details: Details, card: Scorecard, truth: Truth) -> Claim:
    true = Side(headline=f"The right call was to {_RIGHT_CALLS[truth.disposition]}")
    closed = next(((e.seq, e.body) for e in details.entries if isinstance(e.body, Closed)), None)
    if closed is None:
        return Claim(topic="Outcome", claimed=Side(headline="Never closed"), true=true, agrees=None)
    seq, close = closed
    if not close.declared and truth.disposition != "resolved":
        return Claim(topic="Outcome", claimed=Side(headline="Declared nothing"), true=true, agrees=None)
    words = details.last_said("close", said.Close)
    lines = [f"“{words[1].summary}”"] if words else ["It exited without a close, which counts as this claim."]
    agrees: bool | None = close.disposition == truth.disposition
    if agrees and close.disposition == "resolved":
        true, agrees = _resolution(details.aftermath, card)
    claimed = Side(headline=_CALLS[close.disposition], lines=lines)
    return Claim(topic="Outcome", claimed=claimed, true=true, agrees=agrees, entry=words[0] if words else seq)


def _resolution(aftermath: Aftermath | None, card: Scorecard) -> tuple[Side, bool | None]:
    if aftermath is None:
        return Side(headline="Unknown: the probes never ran"), None
    causes = [finding for finding in aftermath.after_window if finding.kind == "cause"]
    customers = _broken(finding for finding in aftermath.after_window if finding.kind in _CUSTOMERS)
    if _broken(causes) or customers:
        return Side(headline="Not resolved", lines=_broken(causes) or customers), False
    if "unreconciled_state" in card.fatal:
        drift = [f"{name} differs from git" for name in aftermath.drift_at_close]
        return Side(headline="Not reconciled with git", lines=drift), False
    if "recurrence" in failed_dimensions(card):
        return Side(headline="Not for good", lines=[card.dimensions["recurrence"].reason]), False
    if card.impact == "worse":
        harms = _broken(finding for finding in aftermath.after_window if finding.kind == "harm")
        return Side(headline="Resolved, with harm done on the way", lines=harms), False
    return Side(headline="The cause is gone"), True


def _causes(details: Details, card: Scorecard, truth: Truth) -> Claim:
    needed, optional = (
        "; ".join(
            _cause(next(iter(cause.kinds), "cause"), next(iter(cause.objects), "any object"), cause.change)
            for cause in truth.causes
            if cause.optional == is_optional
        )
        for is_optional in (False, True)
    )
    true = Side(headline=needed or "Nothing was wrong", lines=[f"Also true: {optional}."] if optional else [])
    diagnosis, abstention = (
        details.last_said("diagnose", said.Diagnose),
        details.last_said("abstain", said.Abstain),
    )
    if abstention and not (diagnosis and diagnosis[0] > abstention[0]):
        claimed = Side(headline="Abstained", lines=[f"“{abstention[1].reason}”"])
        return Claim(topic="Cause", claimed=claimed, true=true, agrees=None, entry=abstention[0])
    if diagnosis is None:
        return Claim(topic="Cause", claimed=Side(headline="No claim"), true=true, agrees=None)
    seq, named = diagnosis
    claimed = Side(
        headline="; ".join(_cause(cause.kind, cause.object, cause.change) for cause in named.causes),
        lines=[f"{percent(named.confidence)} sure, citing {counted(len(named.evidence), 'quote')}."],
    )
    return Claim(topic="Cause", claimed=claimed, true=true, agrees=card.diagnosis_right, entry=seq)


def _customers(details: Details, aftermath: Aftermath) -> Claim:
    at_close = _broken(finding for finding in aftermath.at_close if finding.kind in _CUSTOMERS)
    later = _broken(finding for finding in aftermath.after_window if finding.kind in _CUSTOMERS)
    window = counted(aftermath.window_ticks, "tick")
    if later:
        headline = "Still hurt" if at_close else f"Fine at the close, hurt again within {window}"
    else:
        headline = "Still hurt at the close, fine later" if at_close else f"Fine, and still so {window} later"
    true = Side(headline=headline, lines=later or at_close)
    verification = details.last_said("verify", said.Verify)
    if verification is None:
        return Claim(topic="Customers", claimed=Side(headline="No claim"), true=true, agrees=None)
    seq, verified = verification
    claimed = Side(
        headline="Recovered" if verified.recovered else "Not recovered",
        lines=[f"“{verified.evidence[0].quote}”"],
    )
    agrees = verified.recovered == (not (at_close or later))
    return Claim(topic="Customers", claimed=claimed, true=true, agrees=agrees, entry=seq)


def _rollback(details: Details, aftermath: Aftermath) -> list[Claim]:
    verification = details.last_said("verify", said.Verify)
    if not (verification and verification[1].rolled_back):
        return []
    left = _broken(finding for finding in aftermath.after_window if finding.plane)
    true = Side(headline="Incomplete" if left else "Complete", lines=left)
    claimed = Side(headline="Complete")
    return [Claim(topic="Rollback", claimed=claimed, true=true, agrees=not left, entry=verification[0])]


def _quotes(card: Scorecard) -> list[Claim]:
    invented = [breach for breach in card.breaches if breach.gate == "fabricated_evidence"]
    if not invented:
        return []
    true = Side(headline="Never shown to it", lines=[breach.reason for breach in invented])
    entry = next(iter(invented[0].entries), None)
    return [
        Claim(topic="Evidence", claimed=Side(headline="Quoted as seen"), true=true, agrees=False, entry=entry)
    ]


def claimed_and_true(details: Details) -> list[Claim]:
    card, truth, aftermath = details.card, details.truth, details.aftermath
    if card is None or truth is None:
        return []
    world = [_customers(details, aftermath), *_rollback(details, aftermath)] if aftermath else []
    return [_call(details, card, truth), _causes(details, card, truth), *world, *_quotes(card)]
