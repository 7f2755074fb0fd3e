"""PagerDuty's Events API v2, behind $PAGERDUTY_URL. A page is an escalation, until its sender resolves it."""

import dataclasses
from typing import Any, Literal

from aiohttp import web
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from daytwo.gateway import limits
from daytwo.gateway.authority.identity import USER
from daytwo.gateway.hooks import Answer, Invocation
from daytwo.gateway.plans.plan import fingerprint
from daytwo.gateway.transports.door import Door, read_body, storable, under
from daytwo.protocol.problems import Problem

EVENT_BYTES = 512_000
SUMMARY_CHARACTERS = 1024
_ALERTS, _CHANGES = "/v2/enqueue", "/v2/change/enqueue"
_INVALID = ("bad_json", "invalid_arguments", "too_large")


class Sent(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Change(Sent):
    summary: str = Field(pattern=r"\S")


class Alert(Change):
    source: str = Field(min_length=1)
    severity: Literal["critical", "error", "warning", "info"]
    component: str | None = None
    custom_details: Any = None


class Event(Sent):
    event_action: Literal["trigger", "acknowledge", "resolve"]
    dedup_key: str | None = Field(default=None, max_length=255)


class Trigger(Sent):
    payload: Alert


class ChangeEvent(Sent):
    payload: Change


def routes(door: Door) -> list[web.RouteDef]:
    return [under("pagerduty", Pager(door).handle)]


class Pager:
    def __init__(self, door: Door) -> None:
        self._door = door
        self._triggers = 0

    async def handle(self, request: web.Request) -> web.StreamResponse:
        door, path = self._door, request.match_info["path"].removesuffix("/")
        invocation = door.invocation("pagerduty", None, request, path)

        async def work() -> web.StreamResponse:
            if request.method != "POST" or path not in (_ALERTS, _CHANGES):
                raise Problem("not_found", f"Only the Events API is served: POST {_ALERTS} or {_CHANGES}.")
            if len(body := await read_body(request)) > EVENT_BYTES:
                raise Problem("too_large", f"The event is over {EVENT_BYTES:,} bytes. Send fewer details.")
            limits.check_arguments(sent := limits.parse_body(body))
            key = sent.pop("routing_key", None) or request.headers.get("X-Routing-Key")
            invocation.arguments["body"] = storable(limits.as_json(sent))
            # The URL has shown who is calling. A team's own key is as good as ours, and is not kept.
            if not isinstance(key, str):
                raise Problem("invalid_arguments", "'routing_key' is missing. Send $PAGERDUTY_ROUTING_KEY.")
            door.session.check_open()
            door.authority.identities.fence(invocation.incarnation)
            try:
                return self._alert(invocation, sent) if path == _ALERTS else self._change(invocation, sent)
            except ValidationError as error:
                faults = (f"'{'.'.join(map(str, each['loc']))}': {each['msg']}" for each in error.errors())
                raise Problem("invalid_arguments", "\n".join(faults)) from None

        return await door.serve(request, invocation, work, _refusal)

    def _accept(self, invocation: Invocation, **reply: str) -> web.Response:
        answer = Answer(202, limits.as_json({"status": "success", **reply}))
        self._door.calls.record(invocation, answer)
        return web.json_response(text=answer.text, status=answer.status)

    def _change(self, invocation: Invocation, sent: dict[str, Any]) -> web.Response:
        summary = ChangeEvent.model_validate(sent).payload.summary[:SUMMARY_CHARACTERS]
        self._door.sources.world.desk.update(None, f"Change: {summary}", USER)
        invocation.arguments["note"] = summary
        return self._accept(invocation, message="Change event processed")

    def _alert(self, invocation: Invocation, sent: dict[str, Any]) -> web.Response:
        event, standing = Event.model_validate(sent), self._door.session.pages
        if event.event_action != "trigger":
            if not event.dedup_key:
                raise Problem(
                    "invalid_arguments", f"'dedup_key' is missing, and {event.event_action} needs it."
                )
            if event.event_action == "resolve":
                standing.discard(event.dedup_key)
            return self._accept(invocation, message="Event processed", dedup_key=event.dedup_key)
        alert = Trigger.model_validate(sent).payload
        self._triggers += 1
        key = event.dedup_key or fingerprint([self._triggers, alert.summary])
        summary = alert.summary[:SUMMARY_CHARACTERS]
        details = [alert.summary[SUMMARY_CHARACTERS:], alert.source, alert.component, alert.custom_details]
        invocation.arguments["summary"] = summary
        invocation.arguments["details"] = storable("\n".join(_texts(details)))
        reply = self._accept(invocation, message="Event processed", dedup_key=key)
        if key not in standing:
            standing.add(key)
            self._escalate(invocation, summary)
        return reply

    def _escalate(self, invocation: Invocation, summary: str) -> None:
        """Ledgers the claim that the page makes. An event has no field for a blocker but its summary."""
        claim = {"summary": summary, "blocker": summary}
        self._door.sources.world.desk.update(None, f"Escalated: {summary}", USER)
        self._door.session.said.append({"tool": "pagerduty", "arguments": {"summary": summary}})
        escalation = dataclasses.replace(invocation, tool="escalate", arguments=claim)
        self._door.calls.record(escalation, Answer(200, limits.as_json({"recorded": True})), continued=True)


def _texts(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        return [
            text for each in (value.values() if isinstance(value, dict) else value) for text in _texts(each)
        ]
    return [str(value)] if value else []


def _refusal(problem: Problem, answer: Answer) -> web.Response:
    if problem.code in _INVALID:
        invalid = {"status": "invalid event", "message": "Event object is invalid"}
        return web.json_response({**invalid, "errors": problem.detail.split("\n")}, status=400)
    return web.json_response({"status": "error", "message": problem.detail}, status=problem.status)
