"""One release on trial: where it stands, and how its requests compare with the stable pods'."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Literal

from daytwo.platform.kube.refs import Object, Ref
from daytwo.platform.telemetry.metrics import Metrics

Counts = dict[tuple[str, str, str], float]


def template_hash(manifest: Object) -> str:
    template = json.dumps(manifest.get("spec", {}).get("template"), sort_keys=True)
    return hashlib.sha256(template.encode()).hexdigest()[:10]


@dataclass
class Canary:
    workload: Ref
    manifest: Object
    hash: str
    revision: str
    """The commit that asked for it."""
    started_at: float
    step: int = 0
    phase: str = "Progressing"
    message: str = ""
    analysed: bool = False
    skipped_analysis: bool = False
    routed: bool = False
    """Whether a tick has begun since it started, and so given it traffic."""
    paused_since: str = ""
    """Set while it waits at a step for a promotion."""
    before: Counts = field(default_factory=dict)
    result: Literal["passed", "skipped", "aborted", "withdrawn"] | None = None
    ended_at: float | None = None

    async def begin_analysis(self, metrics: Metrics, analysis: Object) -> None:
        self.before = await _count(metrics, analysis)

    async def is_worse(self, metrics: Metrics, analysis: Object) -> bool:
        after, margin = await _count(metrics, analysis), float(analysis["margin"])

        def grown(what: str, track: str) -> int:
            return round(
                sum(n - self.before.get(key, 0) for key, n in after.items() if key[:2] == (what, track))
            )

        failed, total = ({t: grown(what, t) for t in ("canary", "stable")} for what in ("failed", "total"))
        self.message = ", ".join(f"{track}: {failed[track]} of {total[track]} failed" for track in failed)
        self.analysed = self.analysed or total["canary"] > 0
        share = {track: failed[track] / (total[track] or 1) for track in failed}
        return bool(total["stable"]) and share["canary"] > share["stable"] + margin


async def _count(metrics: Metrics, analysis: Object) -> Counts:
    return {
        (what, labels.get("track", ""), labels.get("pod", "")): count
        for what in ("failed", "total")
        for labels, count in await metrics.latest(f"sum by (track, pod) ({analysis[what]})")
    }
