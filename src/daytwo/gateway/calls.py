"""The one path of every request: counted, checked, answered within limits, and written to the ledger."""

import asyncio
import contextlib
import datetime
import functools
import time
import traceback
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import aiohttp
from pydantic import ValidationError

from daytwo.errors import near_matches
from daytwo.gateway import limits
from daytwo.gateway.authority.authority import Authority
from daytwo.gateway.authority.identity import USER
from daytwo.gateway.hooks import Answer, Deliver, Hooks, Invocation
from daytwo.gateway.looks.provenance import world_made
from daytwo.gateway.session import Session
from daytwo.gateway.sources import Sources
from daytwo.platform.delivery.repository import GitLimitError
from daytwo.platform.errors import WorldError
from daytwo.platform.kube.client import KubeError
from daytwo.platform.telemetry.prometheus import QueryError
from daytwo.protocol.base import Request
from daytwo.protocol.claims import NEXT_PAGE, Close, Test
from daytwo.protocol.looks import Sql
from daytwo.protocol.problems import Problem
from daytwo.protocol.tools import TOOLS
from daytwo.record.entries import Call, Closed

T = TypeVar("T")
Handler = Callable[[Any, Invocation], Awaitable[dict[str, Any]]]


class Calls:
    def __init__(
        self,
        session: Session,
        authority: Authority,
        sources: Sources,
        hooks: Hooks,
        handlers: Mapping[str, Handler],
    ) -> None:
        self._session, self._authority, self._sources, self._hooks = session, authority, sources, hooks
        self._handlers = handlers
        self._observations = 0
        self._running: set[asyncio.Future[Any]] = set()
        self.last_call_at = time.monotonic()

    async def invoke(self, tool: str, arguments: Any, via: str, token: str) -> Answer:
        """A tool call as it came off the wire; `arguments` may still be the body's bytes."""
        invocation = Invocation(tool[:100], via, {}, self._authority.identities.incarnation)
        try:
            self.authenticate(token)
            if isinstance(arguments, bytes):
                arguments = limits.parse_body(arguments)
            if tool in TOOLS and isinstance(arguments, dict):
                arguments = TOOLS[tool].as_meant(arguments)
            limits.check_arguments(arguments)
        except Problem as problem:
            return self.refuse(invocation, problem)
        deliver: Deliver = self._answer
        for wrap in self._hooks.delivery:
            deliver = functools.partial(_wrapped, wrap, deliver)
        invocation = replace(invocation, arguments=arguments, source=_source(tool, arguments))
        return await self.see_through(deliver(invocation))

    async def see_through(self, work: Awaitable[T]) -> T:
        """A caller that hangs up or dies must not leave an effect half recorded."""
        task = asyncio.ensure_future(work)
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        return await asyncio.shield(task)

    async def drain(self) -> None:
        while self._running:
            await asyncio.wait(self._running)

    def authenticate(self, token: str) -> None:
        try:
            self._authority.identities.check(token)
        except Problem as problem:
            if problem.code == "token_expired" or not self._session.is_recording:
                raise
            raise self._authority.refusals.deny(problem, problem.code) from None

    async def let_in(self, invocation: Invocation) -> None:
        self.last_call_at = time.monotonic()
        await self._session.settled.wait()
        self._session.check_open()
        for hook in list(self._hooks.before_call):
            await hook(invocation)
        if outage := self._sources.outages.get(invocation.source or ""):
            raise Problem(
                "source_unavailable",
                f"The source `{invocation.source}` is unavailable: {outage}. Use another, and name this one "
                "in `gaps` when you diagnose.",
            )

    @contextlib.asynccontextmanager
    async def turn_at(self, source: str | None) -> AsyncIterator[None]:
        async with self._sources.turn_at(source):
            if source:
                self._session.check_open()
            yield

    def refuse(self, invocation: Invocation, problem: Problem) -> Answer:
        observation = self._next_observation()
        document = {**problem.document(), "observation": observation, "tick": self._session.tick}
        answer = Answer(problem.status, self._session.ledger.scrub(limits.as_json(document)))
        self.record(invocation, answer, problem.code, observation)
        return answer

    def record(
        self,
        invocation: Invocation,
        answer: Answer,
        problem: str | None = None,
        observation: str | None = None,
        continued: bool = False,
        evidence: str | None = None,
    ) -> None:
        """`continued` is for each later part of a streamed reply."""
        if not self._session.is_recording:
            return
        call = Call(
            observation=observation or self._next_observation(),
            tool=invocation.tool,
            via=invocation.via,
            source=invocation.source,
            arguments=invocation.arguments,
            status=answer.status,
            problem=problem,
            reply=answer.text,
            evidence=evidence,
            incarnation=invocation.incarnation,
        )
        self._session.ledger.append(USER, call)
        self.last_call_at = time.monotonic()
        for hook in list(self._hooks.after_call):
            hook(invocation, answer)
        self._session.requests += not continued
        self._session.shown += len(answer.text) + len(str(invocation.arguments))
        if self._session.requests > limits.CALLS:
            self._session.exhaust(f"the candidate made more than {limits.CALLS:,} calls")
        if self._session.shown > limits.SHOWN_BYTES:
            self._session.exhaust(f"the candidate's calls came to more than {limits.SHOWN_BYTES:,} bytes")

    def as_problem(self, error: Exception) -> Problem:
        """A source that the candidate broke is a refusal. Anything else is the harness's own failure."""
        if isinstance(error, Problem):
            return error
        if isinstance(error, KubeError):
            code = "not_found" if error.status == 404 else "cannot_apply"
            return Problem(code, f"Kubernetes answered: {error}. Check it with the `cluster` tool.")
        if isinstance(error, GitLimitError):
            return Problem("too_large", f"git: {error}. Ask for less.")
        if isinstance(error, QueryError):
            return Problem("source_unavailable", f"Prometheus answered: {error}. Ask again.")
        if isinstance(error, aiohttp.ClientError | ConnectionError | TimeoutError):
            return Problem("source_unavailable", "The source did not answer. Check that its pod is running.")
        self._session.fail(
            str(error) if isinstance(error, WorldError) else "".join(traceback.format_exception(error))
        )
        return Problem("harness_error", "The harness failed, by no fault of yours. Exit.")

    def _next_observation(self) -> str:
        self._observations += 1
        return f"obs-{self._observations}"

    async def _answer(self, invocation: Invocation) -> Answer:
        try:
            request = _validate(invocation.tool, invocation.arguments)
            look = _look_of(request) if isinstance(request, Test) else request
            await self.let_in(invocation)
            name = request.tool if isinstance(request, Test) else invocation.tool
            async with self.turn_at(invocation.source):
                result = await self._handlers[name](look, invocation)
                cut = limits.shorten(result)
                made = await world_made(self._sources, look.query, result) if isinstance(look, Sql) else None
        except Exception as error:
            return self.refuse(invocation, self.as_problem(error))
        is_current = invocation.incarnation == self._authority.identities.incarnation
        if notices := self._session.take_notices() if is_current else []:
            result = {"notices": notices, **result}
        observation = self._next_observation()
        now = datetime.datetime.fromtimestamp(self._session.now, datetime.UTC).isoformat(timespec="seconds")
        reply = {
            "observation": observation,
            "time": now,
            "tick": self._session.tick,
            "result": result,
            "cut": cut,
        }
        answer = Answer(200, self._session.ledger.scrub(limits.as_json(reply)))
        evidence = None if made is None else limits.as_json({**reply, "result": made})
        self.record(invocation, answer, None, observation, evidence=evidence)
        if TOOLS[invocation.tool].group == "say":
            self._session.said.append(
                {"observation": observation, "tool": invocation.tool, "arguments": invocation.arguments}
            )
        if not isinstance(request, Close):
            return answer
        if await self._session.close(USER, Closed(disposition=request.disposition)):
            # The ledger has this in the next page's brief.
            reply["result"] = {**result, NEXT_PAGE: self._sources.world.desk.assignment}
            self.last_call_at = time.monotonic()
            return Answer(200, self._session.ledger.scrub(limits.as_json(reply)))
        return answer


async def _wrapped(
    wrap: Callable[[Invocation, Deliver], Awaitable[Answer]], deliver: Deliver, invocation: Invocation
) -> Answer:
    return await wrap(invocation, deliver)


def _source(tool: str, arguments: dict[str, Any]) -> str | None:
    known = TOOLS.get(str(arguments.get("tool")) if tool == "test" else tool)
    return known.source if known else None


def _validate(tool: str, arguments: Mapping[str, Any]) -> Request:
    if tool not in TOOLS:
        raise Problem("unknown_tool", f"There is no tool {tool!r}. {near_matches(tool, TOOLS)}")
    model = TOOLS[tool].request
    try:
        return model.model_validate(arguments)
    except ValidationError as error:
        faults = "; ".join(
            f"{'.'.join(map(str, each['loc']))[:100]}: {each['msg'][:600]}" for each in error.errors()[:5]
        )
        takes = ", ".join(model.model_fields) or "no arguments"
        raise Problem(
            "invalid_arguments", f"{faults}. `{tool}` takes {takes}. Mend it and call again."
        ) from None


def _look_of(test: Test) -> Request:
    looks = [name for name, tool in TOOLS.items() if tool.source]
    if test.tool not in looks:
        raise Problem("invalid_arguments", f"tool: a test runs a look. {near_matches(test.tool, looks)}")
    return _validate(test.tool, test.arguments)
