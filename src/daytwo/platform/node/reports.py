"""What a built image may tell its node. Its code can send anything, so each part has its bounds."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

Name = Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,99}$")]
Short = Annotated[str, Field(max_length=500)]
SpanId = Annotated[str, Field(pattern=r"^[89a-f][0-9a-f]{15}$")]
Seconds = Annotated[float, Field(ge=0, le=86_400)]


class _Bounded(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)


class Span(_Bounded):
    trace: Annotated[str, Field(pattern=r"^[89a-f][0-9a-f]{31}$")]
    id: SpanId
    parent: SpanId | None
    name: Annotated[str, Field(min_length=1, max_length=500)]
    kind: Literal["SERVER", "CLIENT", "CONSUMER"]
    began: Annotated[float, Field(ge=1e9, le=1e10)]
    took_s: Seconds
    tags: Annotated[dict[Short, Short], Field(max_length=8)]


class Report(_Bounded):
    exit_code: Annotated[int, Field(ge=0, le=127)] | None = None
    holding: Annotated[list[Short], Field(max_length=0)] = []
    cpu_s: Seconds = 0
    startup_s: Seconds = 0
    served_at: Annotated[dict[Short, float], Field(max_length=2)] = {}
    series: Annotated[list[tuple[Name, dict[Name, Short], float]], Field(max_length=300)] = []
    spans: Annotated[list[Span], Field(max_length=1000)] = []
