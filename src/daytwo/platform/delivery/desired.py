"""Reads the objects that the repository's files ask for."""

import copy
import json
import re
from collections.abc import Mapping

from daytwo.platform.delivery.argo import less_requests
from daytwo.platform.kube.refs import Object, Ref, dig
from daytwo.platform.kube.system import DNS_OBJECTS
from daytwo.platform.profile import Profile
from daytwo.platform.yaml_files import ManifestError, as_json, documents

SYNCED_KINDS = (
    "rollout",
    "serviceaccount",
    "limitrange",
    "resourcequota",
    "networkpolicy",
    "poddisruptionbudget",
    "persistentvolumeclaim",
    "configmap",
    "service",
    "statefulset",
    "daemonset",
    "deployment",
    "job",
    "cronjob",
    "horizontalpodautoscaler",
)
"""In the order in which they are applied: what governs a pod, or what it needs, comes before it."""
RESTARTABLE = ("deployment", "statefulset", "daemonset")
REPO_ANNOTATION = "gitops.daytwo.dev/repo"
PATH_ANNOTATION = "gitops.daytwo.dev/path"
RESTARTED_AT = "kubectl.kubernetes.io/restartedAt"
LAST_APPLIED = "kubectl.kubernetes.io/last-applied-configuration"
BOOKKEEPING = (
    LAST_APPLIED,
    REPO_ANNOTATION,
    PATH_ANNOTATION,
    "deployment.kubernetes.io/revision",
    "deprecated.daemonset.template.generation",
    "pv.kubernetes.io/bind-completed",
    "pv.kubernetes.io/bound-by-controller",
    "volume.beta.kubernetes.io/storage-provisioner",
    "volume.kubernetes.io/storage-provisioner",
    "volume.kubernetes.io/storage-resizer",
    "volume.kubernetes.io/selected-node",
)
"""Annotations that tools write for themselves."""
NO_VOLUMES = "only the storage class makes PersistentVolumes here; write a PersistentVolumeClaim"
ALERTS_FILE = "monitoring/alerts.yaml"
FLAGS_KEY = "flags.json"
MOST_MANIFESTS = 300
"""The largest company begins with about half as many."""
MOST_MANIFEST_BYTES = 1_000_000
_OWNED = ("spec", "data", "binaryData", "imagePullSecrets", "automountServiceAccountToken")
_ASSIGNED = {"Service": ("clusterIP", "clusterIPs"), "PersistentVolumeClaim": ("volumeName",)}
"""Fields of a spec that Kubernetes fills in, unless the manifest does."""
_NAME = re.compile(r"[a-z0-9][a-z0-9.-]{0,252}")


def _is_in_project(profile: Profile, ref: Ref) -> bool:
    return ref in DNS_OBJECTS or (ref.kind in SYNCED_KINDS and ref.namespace in profile.namespaces)


def turn(ref: Ref) -> tuple[bool, int]:
    """A key that sorts objects as they are applied. Every pod may need DNS."""
    return ref not in DNS_OBJECTS, SYNCED_KINDS.index(ref.kind)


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
            if ref.kind == "persistentvolume":
                raise ManifestError(f"{path}: {NO_VOLUMES}")
            if not _is_in_project(profile, ref):
                raise ManifestError(
                    f"{path}: {ref} is outside the project, which may sync {', '.join(SYNCED_KINDS)} "
                    f"in {', '.join(profile.namespaces)}, and {', '.join(map(str, DNS_OBJECTS))}"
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
    obj = less_requests(obj)
    owned: Object = json.loads(json.dumps({key: obj[key] for key in _OWNED if key in obj}))
    if obj["kind"].lower() in RESTARTABLE:
        template = owned["spec"]["template"].get("metadata", {})
        template.get("annotations", {}).pop(RESTARTED_AT, None)
        if not template.get("annotations"):
            template.pop("annotations", None)
    for assigned in _ASSIGNED.get(obj["kind"], ()):
        owned["spec"].pop(assigned, None)
    return owned


def over_live(manifest: Object, live: Object, is_autoscaled: bool) -> Object:
    """The manifest, with those parts of the live object that are not git's."""
    merged = copy.deepcopy(manifest)
    metadata = merged["metadata"]
    metadata["resourceVersion"] = live["metadata"]["resourceVersion"]
    metadata["annotations"] = live["metadata"].get("annotations", {}) | metadata["annotations"]
    if live["kind"] == "Job":
        return {**live, "metadata": {**live["metadata"], "annotations": metadata["annotations"]}}
    if live["kind"] == "Rollout":
        merged["status"] = live.get("status", {})
    if is_autoscaled:
        merged.setdefault("spec", {})["replicas"] = live["spec"]["replicas"]
    if live["kind"] == "PersistentVolumeClaim":
        metadata["finalizers"] = live["metadata"].get("finalizers", [])
        bound = {key: live["spec"][key] for key in ("volumeName", "storageClassName") if key in live["spec"]}
        merged["spec"] = bound | merged.get("spec", {})
    if live["kind"].lower() in RESTARTABLE:
        restarted = dig(live, "spec", "template", "metadata", "annotations", RESTARTED_AT)
        template = merged.get("spec", {}).get("template")
        if (
            restarted
            and isinstance(template, dict)
            and isinstance(about := template.get("metadata"), dict)
            and isinstance(about.get("annotations") or {}, dict)
        ):
            about["annotations"] = {RESTARTED_AT: restarted, **(about.get("annotations") or {})}
    return merged


def as_live(manifest: Object, live: Object) -> Object:
    """The manifest, rewritten to ask for what is live."""
    owned = substance(live)
    for assigned in _ASSIGNED.get(live["kind"], ()):
        if dig(manifest, "spec", assigned) and assigned in live["spec"]:
            owned["spec"][assigned] = live["spec"][assigned]
    return {key: value for key, value in (manifest | owned).items() if key in owned or key not in _OWNED}
