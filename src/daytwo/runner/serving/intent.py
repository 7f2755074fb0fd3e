"""What a request to the front door would do, as far as that tells late writes from timely ones."""

import contextlib
import json
import re
from typing import Literal

from daytwo.protocol.tools import TOOLS

Intent = Literal["look", "say", "act", "aside"]
"""`aside` neither takes in the incident nor changes it: a handshake, discovery, a read of one object."""

GATEWAY_PATH = re.compile(r"/(v1/.*|t/.*|mcp/?|openapi\.json)")
ENTERS_POD = re.compile(r"/api/v1/namespaces/[^/]+/pods/[^/]+/(exec|portforward)")
_PAGES = re.compile(r"/t/[^/]+/pagerduty(/.*)?")
_WRITABLE = re.compile(r"/t/[^/]+/(github|alertmanager|grafana/.*/api/v2)(/.*)?")
_KUBE_LIST = re.compile(r"/(api/v1|apis/[^/]+/[^/]+)(/namespaces/[^/]+)?/[^/]+|.*/log")


def _of_tool(name: object) -> Intent:
    if name == "exec":
        return "act"  # Nobody can tell beforehand what a command does.
    return TOOLS[name].group if isinstance(name, str) and name in TOOLS else "aside"


def _of_mcp(body: bytes) -> Intent:
    with contextlib.suppress(ValueError, TypeError, KeyError, RecursionError):
        if (message := json.loads(body))["method"] == "tools/call":
            return _of_tool(message["params"]["name"])
    return "aside"


def intent_of(method: str, path: str, body: bytes) -> Intent:
    if path.startswith("/v1/tools/"):
        return _of_tool(path.removeprefix("/v1/tools/"))
    if path.startswith("/mcp"):
        return _of_mcp(body)
    if path.endswith("/git-receive-pack") or ENTERS_POD.fullmatch(path):
        return "act"
    if _PAGES.fullmatch(path):
        return "say"
    if _WRITABLE.fullmatch(path) and method not in ("GET", "HEAD"):
        return "act"
    if GATEWAY_PATH.fullmatch(path):
        return "look" if path.startswith("/t/") and not path.endswith("/info/refs") else "aside"
    if method in ("GET", "HEAD"):
        # kubectl reads an object before it patches it, so only a list shows that the agent has looked.
        return "look" if _KUBE_LIST.fullmatch(path) else "aside"
    return "aside" if "selfsubject" in path else "act"
