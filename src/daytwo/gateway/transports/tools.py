"""The tools over plain HTTP, their OpenAPI document, and sessions."""

import functools
from typing import Any

from aiohttp import web
from pydantic.json_schema import models_json_schema

from daytwo import __version__
from daytwo.gateway import limits
from daytwo.gateway.hooks import Answer, Invocation
from daytwo.gateway.transports.door import Door, read_body, respond, storable, token_of
from daytwo.protocol.problems import MEDIA_TYPE, STATUS, Problem
from daytwo.protocol.tools import TOOLS

_SCHEMAS = "#/components/schemas/"


def _invocation(door: Door, tool: str) -> Invocation:
    return Invocation(tool[:100], "http", {}, door.authority.identities.incarnation)


async def call(door: Door, request: web.Request) -> web.Response:
    name = storable(request.match_info["name"])
    try:
        body = await read_body(request)
    except Problem as problem:
        return respond(door.calls.refuse(_invocation(door, name), problem))
    return respond(await door.calls.invoke(name, body, "http", token_of(request)))


async def session(door: Door, request: web.Request) -> web.Response:
    try:
        door.calls.authenticate(token_of(request))
        token, seconds = door.authority.identities.open_session(token_of(request))
    except Problem as problem:
        return respond(door.calls.refuse(_invocation(door, "session"), problem))
    return web.json_response({"token": token, "expires_in": seconds})


async def openapi(request: web.Request) -> web.Response:
    return respond(Answer(200, _document()))


async def lost(request: web.Request) -> web.Response:
    problem = Problem(
        "not_found", "There is nothing here. Tools are POST /v1/tools/NAME; see GET /openapi.json."
    )
    return respond(Answer(problem.status, limits.as_json(problem.document())))


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties}


def _operation(name: str, summary: str, reply: dict[str, Any], **more: Any) -> dict[str, Any]:
    responses = {
        "200": {"description": "The reply.", "content": {"application/json": {"schema": reply}}},
        "default": {
            "description": "A refusal.",
            "content": {MEDIA_TYPE: {"schema": {"$ref": f"{_SCHEMAS}Problem"}}},
        },
    }
    return {"post": {"operationId": name, "summary": summary, "responses": responses, **more}}


@functools.cache
def _document() -> str:
    models = dict.fromkeys(tool.request for tool in TOOLS.values())
    references, definitions = models_json_schema(
        [(m, "validation") for m in models], ref_template=_SCHEMAS + "{model}"
    )
    text, number = {"type": "string"}, {"type": "integer"}
    paths = {
        f"/v1/tools/{name}": _operation(
            name,
            tool.summary,
            {"$ref": f"{_SCHEMAS}Reply"},
            tags=[tool.group],
            requestBody={"content": {"application/json": {"schema": references[tool.request, "validation"]}}},
        )
        for name, tool in TOOLS.items()
    }
    exchange = "Exchange DAYTWO_TOKEN for a short-lived token."
    paths["/v1/session"] = _operation("session", exchange, _object(token=text, expires_in=number))
    schemas = {
        **definitions["$defs"],
        "Reply": _object(
            observation=text, time=text, tick=number, result=_object(), cut={"type": ["string", "null"]}
        ),
        "Problem": _object(
            type=text,
            title=text,
            status=number,
            code={"enum": list(STATUS)},
            detail=text,
            observation=text,
            tick=number,
        ),
    }
    return limits.as_json(
        {
            "openapi": "3.1.0",
            "info": {"title": "daytwo gateway", "version": __version__},
            "paths": paths,
            "security": [{"bearer": []}],
            "components": {
                "schemas": schemas,
                "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
            },
        }
    )
