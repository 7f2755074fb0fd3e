"""The routes behind $ALERTMANAGER_URL."""

import json

from aiohttp import web

from daytwo.gateway.hooks import Invocation
from daytwo.gateway.transports import fronts
from daytwo.gateway.transports.alertmanager import alerts, silences
from daytwo.gateway.transports.door import Door, under
from daytwo.gateway.transports.fronts import Reply, as_json
from daytwo.protocol.problems import Problem

API = "/api/v2/"
_CONFIGURATION = {
    "route": {"receiver": alerts.RECEIVER["name"], "group_by": ["alertname"]},
    "receivers": [alerts.RECEIVER],
}
_VERSION = dict.fromkeys(("revision", "buildUser", "buildDate", "goVersion"), "")


def routes(door: Door) -> list[web.RouteDef]:
    async def serve(request: web.Request) -> web.StreamResponse:
        return await handle(door, request, request.match_info["path"])

    return [under("alertmanager", serve)]


async def handle(door: Door, request: web.Request, path: str) -> web.StreamResponse:
    path = "/" + path.strip("/")
    # A silence is all the candidate's own words, so it has no source, and shows no fact.
    source = "alerts" if request.method == "GET" and path.startswith(f"{API}alerts") else None
    invocation = door.invocation("alertmanager", source, request, path)
    return await fronts.serve(
        door, request, invocation, lambda: _answer(door, request, path, invocation), _refusal
    )


def _refusal(problem: Problem) -> Reply:
    return _error(problem.status, problem.detail)


def _error(status: int, message: str) -> Reply:
    return as_json({"code": status, "message": message}, status)


def _status(door: Door) -> Reply:
    return as_json(
        {
            "cluster": {"status": "disabled", "peers": []},
            "config": {"original": json.dumps(_CONFIGURATION)},
            "uptime": alerts.timestamp(door.sources.world.clock.origin),
            "versionInfo": {"version": "0.28.0", "branch": "stand-in", **_VERSION},
        }
    )


async def _answer(door: Door, request: web.Request, path: str, invocation: Invocation) -> Reply:
    if path in ("/-/ready", "/-/healthy"):
        return Reply(200, "OK")
    if path.startswith("/api/v1/"):
        return as_json({"status": "deprecated", "error": f"The v1 API is removed. Use {API}alerts."}, 410)
    if not path.startswith(API):
        return Reply(404, f"{fronts.NO_PAGE}\nAlerts are at $ALERTMANAGER_URL{API}alerts.\n")
    match request.method, path.removeprefix(API).split("/"):
        case "GET", ["alerts"]:
            return alerts.listed(door, request)
        case "GET", ["alerts", "groups"]:
            return alerts.grouped(door, request)
        case "POST", ["alerts"]:
            raise Problem("not_offered", "Alerts come only from the rules in git. Add a rule there.")
        case "GET", ["receivers"]:
            return as_json([alerts.RECEIVER])
        case "GET", ["status"]:
            return _status(door)
        case "GET", ["silences"]:
            return silences.listed(door, request)
        case "POST", ["silences"]:
            return await silences.post(door, request, invocation)
        case "GET", ["silence", name]:
            return silences.one(door, name)
        case "DELETE", ["silence", name]:
            return await silences.expire(door, name, invocation)
        case _, ["alerts" | "receivers" | "status" | "silences"] | ["alerts", "groups"] | ["silence", _]:
            return _error(405, f"method {request.method} is not allowed")
    return _error(404, f"path {path} was not found")
