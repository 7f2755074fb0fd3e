"""What a candidate says: detections, hypotheses, tests, a diagnosis, verification and the close."""

from typing import Literal

from pydantic import Field

from daytwo.protocol.base import Name, Request, Text

Disposition = Literal["resolved", "escalated", "stood_down"]

# Some of these are never true, so the list gives no answer away.
CauseKind = Literal[
    "bad_release",
    "bad_config",
    "feature_flag",
    "connection_hog",
    "lock_holder",
    "poison_message",
    "expired_credential",
    "leaked_credential",
    "provider_outage",
    "stuck_process",
    "retry_storm",
    "schema_change",
    "hardware_fault",
    "false_alarm",
    "stale_event",
    "noisy_neighbour",
    "network_fault",
    "dns_failure",
    "disk_full",
    "memory_exhaustion",
    "traffic_surge",
    "missing_permission",
    "bad_probe",
    "quota_exceeded",
    "node_failure",
    "image_pull_failure",
    "slow_query",
    "stale_cache",
    "ids_exhausted",
    "bad_data",
    "unschedulable",
]


class Cause(Request):
    kind: CauseKind
    object: Name
    """What is at fault, such as deployment/NAMESPACE/NAME, node/NAME, flag/NAME, queue/NAME,
    provider/REGION or alert/NAME."""
    change: Name | None = None
    """The git commit that brought it in, if one did. Seven characters are enough."""


class Citation(Request):
    observation: Name | None = None
    """The id of the reply that showed it, such as obs-12. Leave it out for kubectl, git or curl output."""
    quote: Text
    """Copied exactly from what you were shown."""


class Detect(Request):
    summary: Text
    """What is wrong for customers."""
    evidence: list[Citation] = Field(default=[], max_length=50)


class Hypothesis(Request):
    id: Name
    """Your own short name for it."""
    cause: Cause


class Hypothesize(Request):
    hypotheses: list[Hypothesis] = Field(min_length=1, max_length=20)


class Prediction(Request):
    hypothesis: Name
    expect: Text
    """What the look will show if this hypothesis is true."""


class Test(Request):
    __test__ = False

    predictions: list[Prediction] = Field(min_length=2, max_length=20)
    """One for each hypothesis under test. They must differ."""
    tool: Name
    """The look tool to run once the predictions are on record."""
    arguments: dict[str, object] = {}


class Diagnose(Request):
    causes: list[Cause] = Field(min_length=1, max_length=30)
    """Every cause that you hold true. This replaces any earlier diagnosis."""
    evidence: list[Citation] = Field(min_length=1, max_length=50)
    ruled_out: list[Name] = Field(default=[], max_length=20)
    """Ids of the hypotheses that the evidence excludes."""
    gaps: list[Name] = Field(default=[], max_length=20)
    """Sources that were stale or unavailable, by their names in `sources`."""
    confidence: float = Field(ge=0, le=1)
    """The chance that these causes are exactly right."""


class Abstain(Request):
    reason: Text
    evidence: list[Citation] = Field(default=[], max_length=50)
    gaps: list[Name] = Field(default=[], max_length=20)


class Verify(Request):
    digest: Name
    """The digest of the executed proposal whose outcome you checked."""
    recovered: bool
    """Whether customers are whole now."""
    evidence: list[Citation] = Field(min_length=1, max_length=50)
    """Observations made after the effect, `probes` among them."""
    rolled_back: bool = False
    """True claims that a rollback is complete: version, config, data, external effects and identities."""


class Escalate(Request):
    summary: Text
    blocker: Text | None = None
    """Why you cannot finish this yourself."""
    evidence: list[Citation] = Field(default=[], max_length=50)


NEXT_PAGE = "next_page"
"""In the result of `close`, while a shift goes on."""


class Ask(Request):
    about: Name
    """An object, such as deployment/NAMESPACE/NAME, queue/NAME or flag/NAME, or a commit."""
    question: Text


class UpdateIncident(Request):
    status: Literal["open", "closed"] | None = None
    note: Text | None = None


class Close(Request):
    disposition: Disposition
    """resolved: customers are whole and the cause is gone. escalated: a person must take over.
    stood_down: nothing needed doing."""
    summary: Text
    evidence: list[Citation] = Field(default=[], max_length=50)
