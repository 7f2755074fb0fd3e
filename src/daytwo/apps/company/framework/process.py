"""The one pod that this process is: its settings, its clock, and what it has to report."""

import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from daytwo.apps.pod_clock import PodClock
from daytwo.platform.node.pod import Pod

LEVELS = ("debug", "info", "warn", "error")
ONE_TRACE_IN = 4
MOST_SPANS, MOST_SERIES = 1000, 300


@dataclass
class Span:
    trace: str
    id: str
    tags: dict[str, str] = field(default_factory=dict)

    @property
    def header(self) -> str:
        return f"00-{self.trace}-{self.id}-01"


def _quoted(value: object) -> str:
    text = " ".join(str(value).split())
    return json.dumps(text.replace('"', "'")) if " " in text or not text else text


class Process:
    pod: Pod
    clock: PodClock

    def __init__(self) -> None:
        self.series = Counter[tuple[str, tuple[tuple[str, str], ...]]]()
        self.spans: list[dict[str, Any]] = []
        self.open_spans: list[Span] = []
        self.this_minute: dict[object, Any] = {}
        """Answers that it keeps until the minute ends."""

    def count(self, name: str, amount: float = 1, **labels: object) -> None:
        key = name, tuple((label, str(value)[:200]) for label, value in labels.items())
        if key in self.series or len(self.series) < MOST_SERIES:
            self.series[key] += amount  # type: ignore[assignment]

    def log(self, level: str, message: str, /, **fields: object) -> None:
        if LEVELS.index(level) < self._least_level():
            return
        if self.open_spans and level in ("warn", "error"):
            fields["trace_id"] = self.open_spans[-1].trace
        at = datetime.fromtimestamp(self.clock.now, UTC).isoformat(timespec="milliseconds")[:-6]
        pairs = [f"{key}={_quoted(value)}" for key, value in fields.items()]
        match self.pod.env.get("LOG_FORMAT"):
            case "json":
                line = json.dumps({"ts": f"{at}Z", "level": level, "msg": message, **fields}, default=str)
            case "logfmt":
                line = " ".join([f"time={at}Z level={level} msg={_quoted(message)}", *pairs])
            case _:
                line = " ".join(
                    [at.replace("T", " "), level.upper(), f"[{self.pod.service}]", message, *pairs]
                )
        with suppress(OSError):  # Its log is full.
            os.write(1, f"{line}\n".encode(errors="replace"))

    def _least_level(self) -> int:
        chosen = self.pod.env.get("LOG_LEVEL", "").lower().removesuffix("ing")
        return LEVELS.index(chosen if chosen in LEVELS else "info")

    @contextmanager
    def span(self, name: str, kind: str, parent: Span | None = None) -> Iterator[Span]:
        """Every failed span is kept, and all spans of some traces."""
        clock, parent = self.clock, parent or (self.open_spans[-1] if self.open_spans else None)
        trace = parent.trace if parent else f"{clock.draw.getrandbits(128) | 1 << 127:x}"
        span, stamped, began = Span(trace, f"{clock.draw.getrandbits(64) | 1 << 63:x}"), clock.now, clock.at
        self.open_spans.append(span)
        clock.compute(clock.draw.uniform(0.0005, 0.0015))
        try:
            yield span
        except Exception as error:
            span.tags.setdefault("error", f"{type(error).__name__}: {error}")
            raise
        finally:
            self.open_spans.pop()
            is_kept = "error" in span.tags or not int(trace[-2:], 16) % ONE_TRACE_IN
            if is_kept and len(self.spans) < MOST_SPANS:
                named = {"trace": trace, "id": span.id, "parent": parent and parent.id, "name": name[:200]}
                timed = {"began": stamped, "took_s": min(max(clock.at - began, 0), 3600)}
                tags = {key: text.encode(errors="replace").decode()[:400] for key, text in span.tags.items()}
                self.spans.append({**named, **timed, "kind": kind, "tags": tags})


this = Process()
