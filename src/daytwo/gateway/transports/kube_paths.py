"""Reads what a request to the Kubernetes API is about from its path."""

import re
from dataclasses import dataclass

from daytwo.platform.kube import refs
from daytwo.protocol.problems import Problem

_RESOURCE = re.compile(r"(?P<root>/api/v1|/apis/[^/]+/[^/]+)/(?:watch/)?(?P<rest>.+)")


@dataclass(frozen=True)
class Address:
    root: str
    namespace: str
    plural: str
    name: str
    subresource: str
    tail: str
    """What follows the subresource, such as the path behind `proxy`."""

    @property
    def object_path(self) -> str:
        scope = f"/namespaces/{self.namespace}" if self.namespace else ""
        return f"{self.root}{scope}/{self.plural}/{self.name}"

    @property
    def kind(self) -> str:
        try:
            return refs.kind_named(self.plural)
        except ValueError:
            return self.plural

    @property
    def enters_pod(self) -> bool:
        return self.plural == "pods" and self.subresource in ("exec", "portforward")

    def __str__(self) -> str:
        return "/".join(filter(None, (self.kind, self.namespace, self.name)))


def address(path: str) -> Address | None:
    """None for discovery, schemas and the like."""
    # The API server must not be able to read the path in any other way than we do.
    if re.search(r"//|/\.\.?(/|$)|[%?#\\]|[^!-~]", path):
        raise Problem("bad_path", "The path is not in its plain form. Leave out `..`, `//` and escapes.")
    if not (found := _RESOURCE.fullmatch(path.removesuffix("/"))):
        return None
    parts, namespace = found["rest"].split("/"), ""
    if parts[0] == "namespaces" and len(parts) > 2 and parts[2] not in ("status", "finalize"):
        namespace, parts = parts[1], parts[2:]
    plural, name, subresource = [*parts, "", ""][:3]
    return Address(found["root"], namespace, plural, name, subresource, "/".join(parts[3:]))
