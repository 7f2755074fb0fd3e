"""Reads the objects that the repository's files ask for."""

import json
import re
from collections.abc import Mapping

from daytwo.platform.kube.refs import Object, Ref
from daytwo.platform.profile import Profile
from daytwo.platform.yaml_files import ManifestError, as_json, documents

SYNCED_KINDS = ("configmap", "service", "deployment", "job", "cronjob", "horizontalpodautoscaler", "rollout")
REPO_ANNOTATION = "gitops.daytwo.dev/repo"
PATH_ANNOTATION = "gitops.daytwo.dev/path"
RESTARTED_AT = "kubectl.kubernetes.io/restartedAt"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
BOOKKEEPING = (LAST_APPLIED, "deployment.kubernetes.io/revision", REPO_ANNOTATION, PATH_ANNOTATION)
"""Annotations that tools write for themselves."""
ALERTS_FILE = "monitoring/alerts.yaml"
FLAGS_KEY = "flags.json"
MOST_MANIFESTS = 150
MOST_MANIFEST_BYTES = 1_000_000
_NAME = re.compile(r"[a-z0-9][a-z0-9.-]{0,252}")


def manifests(profile: Profile, files: Mapping[str, str]) -> dict[Ref, Object]:
    """Raises ManifestError."""
    found, size = dict[Ref, Object](), 0
    for path, text in files.items():
        if not (path.startswith("apps/") and path.endswith((".yaml", ".yml"))):
            continue
        in_file = documents(path, text)
        size += len(as_json(text))
        if size > MOST_MANIFEST_BYTES or len(found) + len(in_file) > MOST_MANIFESTS:
            raise ManifestError(
                f"{path}: apps/ may hold {MOST_MANIFESTS} manifests, of {MOST_MANIFEST_BYTES:,} bytes in all"
            )
        for manifest in in_file:
            try:
                ref = Ref.of(manifest, profile.name)
                annotations = manifest["metadata"].get("annotations") or {}
                manifest["metadata"]["annotations"] = {
                    **annotations,
                    REPO_ANNOTATION: profile.repository_url,
                    PATH_ANNOTATION: path,
                }
            except (ValueError, TypeError) as error:
                raise ManifestError(f"{path}: {error}") from None
            if ref.kind not in SYNCED_KINDS or ref.namespace not in profile.namespaces:
                raise ManifestError(
                    f"{path}: {ref} is outside the project, which may sync {', '.join(SYNCED_KINDS)} "
                    f"in {', '.join(profile.namespaces)}"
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
