"""Other ways to Argo's objects: their earlier API group, and a Rollout's `/status`.

Each object is stored once, so a request by another way is turned into the plain one, and its reply back.
"""

import json
import re
from typing import Any

from daytwo.gateway.transports.kube_paths import Address
from daytwo.platform.kube.refs import ARGO, EARLIER_ARGO
from daytwo.protocol.problems import Problem

_EARLIER = re.compile(rf"^/apis/{re.escape(EARLIER_ARGO)}/(?=.)")
_STATUS = re.compile(rf"(/apis/{re.escape(ARGO)}/namespaces/[^/]+/rollouts/[^/]+)/status/?")
_IN_YAML = re.compile(rf"""(?m)^(apiVersion:\s*["']?){re.escape(EARLIER_ARGO)}""".encode())


def check(about: Address) -> None:
    """RBAC would call these forbidden, as if the responder had reached for more than it may have."""
    is_argo = about.root in (f"/apis/{ARGO}", f"/apis/{EARLIER_ARGO}")
    if is_argo and about.subresource and (about.plural, about.subresource) != ("rollouts", "status"):
        raise Problem(
            "not_found", f"{about.plural} have no /{about.subresource} here. Use the object itself."
        )


def plain_path(path: str) -> str:
    path = _EARLIER.sub(f"/apis/{ARGO}/", path)
    return found[1] if (found := _STATUS.fullmatch(path)) else path


def plain_body(path: str, body: bytes) -> bytes:
    if not _EARLIER.match(path):
        return body
    try:
        sent = json.loads(body)
    except (ValueError, RecursionError):
        return _IN_YAML.sub(rb"\g<1>" + ARGO.encode(), body)
    if not isinstance(sent, dict) or sent.get("apiVersion") != EARLIER_ARGO:
        return body
    return json.dumps({**sent, "apiVersion": ARGO}, separators=(",", ":")).encode()


def as_asked(path: str, reply: Any) -> Any:
    """An object, a list or table of them, or the news of a watch, in the group that the path names."""
    if _EARLIER.match(path) and isinstance(reply, dict):
        if reply.get("apiVersion") == ARGO:
            reply["apiVersion"] = EARLIER_ARGO
        for inner in (reply.get("object"), *(reply.get("items") or []), *(reply.get("rows") or [])):
            as_asked(path, inner)
    return reply


def text_as_asked(path: str, text: str) -> str:
    return json.dumps(as_asked(path, json.loads(text))) if _EARLIER.match(path) and text[:1] == "{" else text
