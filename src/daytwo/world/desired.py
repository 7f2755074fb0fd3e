"""Reads the objects that the repository's files ask for."""

import functools
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

import yaml

from daytwo.world.refs import Object, Ref
from daytwo.world.repository import URL

NAMESPACES = ("shop", "data", "batch", "ml", "platform", "observe")
SYNCED_KINDS = ("configmap", "service", "deployment", "job", "cronjob", "horizontalpodautoscaler", "rollout")
REPO_ANNOTATION = "gitops.daytwo.dev/repo"
PATH_ANNOTATION = "gitops.daytwo.dev/path"
RESTARTED_AT = "kubectl.kubernetes.io/restartedAt"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
BOOKKEEPING = (LAST_APPLIED, "deployment.kubernetes.io/revision", REPO_ANNOTATION, PATH_ANNOTATION)
"""Annotations that tools write for themselves."""
ALERTS_FILE = "monitoring/alerts.yaml"
FLAGS = Ref("configmap", "shop", "flags")
FLAGS_KEY = "flags.json"
MOST_VALUES = 20_000
MOST_BYTES = 200_000
"""Of one file, with its aliases written out."""
MOST_LEVELS = 32
MOST_MANIFESTS = 150
MOST_MANIFEST_BYTES = 1_000_000
_NAME = re.compile(r"[a-z0-9][a-z0-9.-]{0,252}")

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class ManifestError(ValueError):
    """A file cannot be synced. The message names it."""


@dataclass
class _Size:
    anchor: str | None = None
    values: int = 1
    text_bytes: int = 0
    levels: int = 0


def _check_size(text: str) -> None:
    """Aliases can make a small file huge or endless, so it is measured before any of it is built."""
    open_nodes, anchored = [_Size()], dict[str | None, _Size]()
    for event in yaml.parse(text, _Loader):
        if isinstance(event, yaml.CollectionStartEvent):
            open_nodes.append(_Size(event.anchor, levels=1))
            # An alias to a collection from inside it has no end.
            anchored[event.anchor], size = _Size(values=MOST_VALUES), _Size(values=0)
        elif isinstance(event, yaml.CollectionEndEvent):
            size = open_nodes.pop()
            anchored[size.anchor] = size
        elif isinstance(event, yaml.ScalarEvent):
            size = anchored[event.anchor] = _Size(text_bytes=len(event.value.encode()))
        elif isinstance(event, yaml.AliasEvent):
            size = anchored.get(event.anchor, _Size())
        else:
            continue
        holder = open_nodes[-1]
        holder.values += size.values
        holder.text_bytes += size.text_bytes
        holder.levels = max(holder.levels, size.levels + 1)
        if len(open_nodes) - 1 + size.levels > MOST_LEVELS:
            raise ValueError(f"it is too large: it nests more than {MOST_LEVELS} levels")
        if holder.values > MOST_VALUES or holder.text_bytes > MOST_BYTES:
            raise ValueError(
                f"with its aliases written out, it holds more than {MOST_VALUES:,} values "
                f"or {MOST_BYTES:,} bytes"
            )


@functools.lru_cache(maxsize=256)
def _documents(text: str) -> str:
    _check_size(text)
    documents = [document for document in yaml.load_all(text, _Loader) if document is not None]
    return json.dumps(documents, default=str, allow_nan=False)


def documents(path: str, text: str) -> list[Object]:
    try:
        found: list[Object] = json.loads(_documents(text))
    # A value that does not fit its tag, such as `!!bool maybe`, fails with whatever its reader meets.
    except (yaml.YAMLError, ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
        raise ManifestError(f"{path} is not valid YAML: {' '.join(str(error).split())[:1000]}") from None
    return found


def manifests(files: Mapping[str, str]) -> dict[Ref, Object]:
    """Raises ManifestError."""
    found, size = dict[Ref, Object](), 0
    for path, text in files.items():
        if not (path.startswith("apps/") and path.endswith((".yaml", ".yml"))):
            continue
        in_file = documents(path, text)
        size += len(_documents(text))
        if size > MOST_MANIFEST_BYTES or len(found) + len(in_file) > MOST_MANIFESTS:
            raise ManifestError(
                f"{path}: apps/ may hold {MOST_MANIFESTS} manifests, of {MOST_MANIFEST_BYTES:,} bytes in all"
            )
        for manifest in in_file:
            try:
                ref = Ref.of(manifest)
                annotations = manifest["metadata"].get("annotations") or {}
                manifest["metadata"]["annotations"] = {
                    **annotations,
                    REPO_ANNOTATION: URL,
                    PATH_ANNOTATION: path,
                }
            except (ValueError, TypeError) as error:
                raise ManifestError(f"{path}: {error}") from None
            if ref.kind not in SYNCED_KINDS or ref.namespace not in NAMESPACES:
                raise ManifestError(
                    f"{path}: {ref} is outside the project, which may sync {', '.join(SYNCED_KINDS)} "
                    f"in {', '.join(NAMESPACES)}"
                )
            if not _NAME.fullmatch(ref.name):
                raise ManifestError(
                    f"{path}: {ref.name[:80]!r} is no name; use lower-case letters, digits and -"
                )
            if not isinstance(manifest.get("spec", {}), dict):
                raise ManifestError(f"{path}: the spec of {ref} is not a mapping")
            manifest["metadata"]["namespace"] = ref.namespace
            found[ref] = manifest
    return found


def substance(obj: Object) -> Object:
    """The part of a live object that git owns. A restart is no change to it."""
    owned: Object = json.loads(json.dumps({key: obj[key] for key in ("spec", "data") if key in obj}))
    if obj["kind"] == "Deployment":
        template = owned["spec"]["template"]["metadata"]
        template.get("annotations", {}).pop(RESTARTED_AT, None)
        if not template.get("annotations"):
            template.pop("annotations", None)
    if obj["kind"] == "Service":
        for assigned in ("clusterIP", "clusterIPs"):
            owned["spec"].pop(assigned, None)
    return owned
