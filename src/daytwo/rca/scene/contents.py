"""All that was given besides logs."""

from dataclasses import dataclass, field

from daytwo.rca.cluster.state import Cluster
from daytwo.rca.signals.announcements import Alert, Change
from daytwo.rca.signals.metrics import Series
from daytwo.rca.signals.spans import Span


@dataclass
class Scene:
    cluster: Cluster = field(default_factory=Cluster)
    series: list[Series] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    alerts: list[Alert] = field(default_factory=list)
    holdings: dict[str, tuple[str, int]] = field(default_factory=dict)
    """For each file read into it: its kind, and how many objects, series, spans or entries it held."""

    def __bool__(self) -> bool:
        return bool(self.cluster or self.series or self.spans or self.changes or self.alerts)
