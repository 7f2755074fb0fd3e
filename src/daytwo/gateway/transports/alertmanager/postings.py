"""Reads the silence that a request posts."""

from dataclasses import replace
from typing import Annotated

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from daytwo.gateway.transports import query_times
from daytwo.gateway.transports.alertmanager import filters
from daytwo.gateway.transports.fronts import Refused, as_json
from daytwo.platform.telemetry.silences import Silence

_Text = Annotated[str, Field(max_length=4000)]
_LAST_S = 253_370_764_800
"""The start of the year 9999."""


class _Matcher(BaseModel):
    name: Annotated[str, Field(min_length=1, max_length=200)]
    value: _Text
    isRegex: bool
    isEqual: bool | None = True

    @property
    def operator(self) -> str:
        if self.isEqual is False:
            return "!~" if self.isRegex else "!="
        return "=~" if self.isRegex else "="


class _Posted(BaseModel):
    id: _Text | None = None
    matchers: Annotated[list[_Matcher], Field(min_length=1, max_length=30)]
    startsAt: AwareDatetime
    endsAt: AwareDatetime
    createdBy: _Text
    comment: _Text


def _refusal(error: ValidationError) -> Refused:
    fault = error.errors()[0]
    place = ".".join(map(str, fault["loc"]))
    if fault["type"] == "missing":
        return Refused(as_json({"code": 602, "message": f"{place} in body is required"}, 422))
    if fault["type"].endswith(("too_short", "too_long")):
        return Refused(as_json({"code": 422, "message": f"{place} in body is invalid: {fault['msg']}"}, 422))
    message = f"parsing silence body failed, because {place or 'body'}: {fault['msg']}"
    return Refused(as_json({"code": 400, "message": message}, 400))


def read(body: bytes, now: float) -> Silence:
    """With its times as they were sent, and no id unless it is to replace another."""
    try:
        posted = _Posted.model_validate_json(body)
    except ValidationError as error:
        raise _refusal(error) from None
    matchers = tuple(filters.matcher(each.name, each.operator, each.value) for each in posted.matchers)
    if all(each.is_equal and each.holds({}) for each in matchers):
        raise filters.bad_request("invalid silence: at least one matcher must not match the empty string")
    starts_at, ends_at = (min(each.timestamp(), _LAST_S) for each in (posted.startsAt, posted.endsAt))
    if starts_at >= ends_at:
        raise filters.bad_request("Failed to create silence: start time must be before end time")
    return Silence(posted.id or "", matchers, starts_at, ends_at, now, posted.createdBy, posted.comment)


def in_world_time(silence: Silence, earlier: Silence | None, now: float, wall_now: float) -> Silence:
    """One that starts at the caller's present starts at the world's, and keeps its length."""
    keeps_start = earlier is not None and abs(earlier.starts_at - silence.starts_at) < 1
    is_present = not keeps_start and abs(silence.starts_at - wall_now) <= query_times.NEAR_S
    shift = now - silence.starts_at if is_present else 0
    if silence.ends_at + shift <= now:
        raise filters.bad_request("Failed to create silence: end time can't be in the past")
    starts_at = earlier.starts_at if earlier and keeps_start else max(silence.starts_at + shift, now)
    return replace(silence, starts_at=starts_at, ends_at=silence.ends_at + shift)
