"""Names a write as an RBAC rule would: by verb, API group, resource and namespace."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from daytwo.gateway.transports.kube_paths import Address, address
from daytwo.platform.kube.refs import KINDS
from daytwo.protocol.problems import Problem

_VERBS = {"POST": "create", "PUT": "update", "PATCH": "patch", "DELETE": "delete"}
MAIN_NAMESPACE = "(main)"
"""Stands for the application's own, which holds its flags."""
_SESSIONS = ("exec", "attach", "portforward")


class Rule(NamedTuple):
    via: str
    verb: str
    api_group: str
    resource: str
    namespace: str


def _address(request: Mapping[str, Any]) -> Address | None:
    try:
        return address(str(request.get("path", "")))
    except Problem:
        return None


def kubectl_rule(request: Mapping[str, Any]) -> Rule | None:
    """None for a request that could change nothing."""
    about = _address(request)
    if about is None or about.plural.startswith("selfsubject"):
        return None
    # A session opens with a GET or a POST, and needs `create` either way.
    verb = "create" if about.subresource in _SESSIONS else _VERBS.get(str(request.get("method")))
    if verb is None:
        return None
    group = about.root.split("/")[2] if about.root.startswith("/apis/") else ""
    resource = "/".join(filter(None, (about.plural, about.subresource)))
    verb = "deletecollection" if verb == "delete" and not about.name else verb
    return Rule("kubectl", verb, group, resource, about.namespace)


def session_rule(action: Mapping[str, Any]) -> Rule | None:
    """For a write that a command or a tunnel made."""
    if (kind := action.get("type")) not in ("exec", "port-forward"):
        return None
    namespace = str(action.get("pod")).removeprefix("pod/").partition("/")[0]
    return Rule("kubectl", "create", "", f"pods/{kind.replace('-', '')}", namespace)


def kubectl_target(request: Mapping[str, Any]) -> str:
    return str(_address(request) or "")


def git_rule(verb: str, name: str) -> Rule:
    """What a commit did to an object's manifest, or to a plain file."""
    verb = verb if verb in ("create", "delete", "push") else "update"
    kind, _, rest = name.partition("/")
    if kind == "flag":
        return Rule("git", "push" if verb == "push" else "update", "", "configmaps", MAIN_NAMESPACE)
    if kind not in KINDS:
        return Rule("git", verb, "", name, "")
    known = KINDS[kind]
    return Rule("git", verb, known.api_version.rpartition("/")[0], known.plural, rest.rpartition("/")[0])
