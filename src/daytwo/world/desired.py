"""Reads the objects that the repository's files ask for."""

import functools
import json
from collections.abc import Mapping

import yaml

from daytwo.world.refs import Object, Ref
from daytwo.world.repository import URL

NAMESPACES = ("shop", "data", "batch", "ml", "platform", "observe")
SYNCED_KINDS = ("configmap", "service", "deployment", "job", "cronjob", "horizontalpodautoscaler", "rollout")
REPO_ANNOTATION = "gitops.daytwo.dev/repo"
PATH_ANNOTATION = "gitops.daytwo.dev/path"
RESTARTED_AT = "kubectl.kubernetes.io/restartedAt"
ALERTS_FILE = "monitoring/alerts.yaml"
MOST_VALUES = 20_000

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class ManifestError(ValueError):
    """A file cannot be synced. The message names it."""


def _check_size(documents: list[object]) -> None:
    """Aliases can make a small file huge or endless."""
    waiting, seen = list(documents), 0
    while waiting:
        value = waiting.pop()
        if (seen := seen + 1) > MOST_VALUES:
            raise ValueError(f"it holds more than {MOST_VALUES} values")
        if isinstance(value, dict | list):
            waiting.extend(value.values() if isinstance(value, dict) else value)


@functools.lru_cache(maxsize=256)
def _documents(text: str) -> str:
    if text.count("[") + text.count("{") + text.count("- ") > MOST_VALUES // 10:
        raise ValueError("it is too large or nested too deep")
    documents = [document for document in yaml.load_all(text, _Loader) if document is not None]
    _check_size(documents)
    return json.dumps(documents, default=str)


def documents(path: str, text: str) -> list[Object]:
    try:
        found: list[Object] = json.loads(_documents(text))
    except (yaml.YAMLError, ValueError, TypeError, RecursionError) as error:
        raise ManifestError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    return found


def manifests(files: Mapping[str, str]) -> dict[Ref, Object]:
    """Raises ManifestError."""
    found = {}
    for path, text in files.items():
        if not (path.startswith("apps/") and path.endswith((".yaml", ".yml"))):
            continue
        for manifest in documents(path, text):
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
