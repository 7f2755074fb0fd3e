"""Names of Kubernetes objects, as `kind/namespace/name`, and their paths in the API."""

from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import quote

Object = dict[str, Any]


class Kind(NamedTuple):
    api_version: str
    name: str
    plural: str
    namespaced: bool = True
    short: str = ""

    @property
    def root(self) -> str:
        return "/api/v1" if self.api_version == "v1" else f"/apis/{self.api_version}"


ARGO = "argoproj.io/v1alpha1"
EARLIER_ARGO = "gitops.daytwo.dev/v1alpha1"
"""Another name for the same objects, which manifests and clients may still use."""
_RBAC = "rbac.authorization.k8s.io/v1"
KINDS = {
    kind.name.lower(): kind
    for kind in (
        Kind("v1", "Pod", "pods", short="po"),
        Kind("v1", "Service", "services", short="svc"),
        Kind("v1", "Endpoints", "endpoints", short="ep"),
        Kind("v1", "ConfigMap", "configmaps", short="cm"),
        Kind("v1", "Secret", "secrets"),
        Kind("v1", "ServiceAccount", "serviceaccounts", short="sa"),
        Kind("v1", "Event", "events", short="ev"),
        Kind("v1", "PersistentVolumeClaim", "persistentvolumeclaims", short="pvc"),
        Kind("v1", "PersistentVolume", "persistentvolumes", False, "pv"),
        Kind("v1", "ResourceQuota", "resourcequotas", short="quota"),
        Kind("v1", "LimitRange", "limitranges", short="limits"),
        Kind("v1", "Node", "nodes", False, "no"),
        Kind("v1", "Namespace", "namespaces", False, "ns"),
        Kind("apps/v1", "Deployment", "deployments", short="deploy"),
        Kind("apps/v1", "ReplicaSet", "replicasets", short="rs"),
        Kind("apps/v1", "StatefulSet", "statefulsets", short="sts"),
        Kind("apps/v1", "DaemonSet", "daemonsets", short="ds"),
        Kind("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets", short="pdb"),
        Kind("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies", short="netpol"),
        Kind("storage.k8s.io/v1", "StorageClass", "storageclasses", False, "sc"),
        Kind("batch/v1", "Job", "jobs"),
        Kind("batch/v1", "CronJob", "cronjobs", short="cj"),
        Kind("autoscaling/v2", "HorizontalPodAutoscaler", "horizontalpodautoscalers", short="hpa"),
        Kind(_RBAC, "Role", "roles"),
        Kind(_RBAC, "RoleBinding", "rolebindings"),
        Kind(_RBAC, "ClusterRole", "clusterroles", False),
        Kind(_RBAC, "ClusterRoleBinding", "clusterrolebindings", False),
        Kind(
            "apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions", False, "crd"
        ),
        Kind("apiregistration.k8s.io/v1", "APIService", "apiservices", False),
        Kind(ARGO, "Application", "applications", short="app"),
        Kind(ARGO, "Rollout", "rollouts", short="ro"),
    )
}
_SPELLINGS = {word: key for key, kind in KINDS.items() for word in (key, kind.plural, kind.short) if word}


def dig(value: Any, *keys: str) -> Any:
    """None where the way is missing, or is no mapping: git holds whatever was committed."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def as_stored(obj: Any) -> Any:
    """A manifest or a patch, in the group in which the API server holds its kind."""
    return {**obj, "apiVersion": ARGO} if dig(obj, "apiVersion") == EARLIER_ARGO else obj


def kind_named(word: str) -> str:
    """The key in KINDS for any spelling that kubectl takes. Raises ValueError."""
    try:
        return _SPELLINGS[word.lower().split(".")[0]]
    except KeyError:
        raise ValueError(f"{word!r} is no known kind; known kinds are {', '.join(KINDS)}") from None


def collection_path(kind: str, namespace: str | None = None) -> str:
    known = KINDS[kind]
    scope = f"/namespaces/{quote(namespace, safe='')}" if namespace and known.namespaced else ""
    return f"{known.root}{scope}/{known.plural}"


@dataclass(frozen=True, order=True)
class Ref:
    kind: str
    namespace: str
    """Empty for kinds that have none."""
    name: str

    @staticmethod
    def parse(text: str, default_namespace: str = "default") -> "Ref":
        """Raises ValueError."""
        word, *rest = text.strip().split("/")
        kind = kind_named(word)
        if not 1 <= len(rest) <= 1 + KINDS[kind].namespaced or any(p in ("", ".", "..") for p in rest):
            raise ValueError(
                f"{text!r} is no object name; write it as deployment/NAMESPACE/NAME or node/NAME"
            )
        if not KINDS[kind].namespaced:
            return Ref(kind, "", rest[0])
        return Ref(kind, rest[0] if len(rest) == 2 else default_namespace, rest[-1])

    @staticmethod
    def of(obj: Object, default_namespace: str = "default") -> "Ref":
        """Raises ValueError for what is no manifest."""
        try:
            kind, metadata = kind_named(obj["kind"]), obj["metadata"]
            namespace = metadata.get("namespace", default_namespace) if KINDS[kind].namespaced else ""
            return Ref(kind, str(namespace), str(metadata["name"]))
        except (KeyError, TypeError, AttributeError):
            raise ValueError("a manifest needs `kind` and `metadata.name`") from None

    @property
    def path(self) -> str:
        return f"{collection_path(self.kind, self.namespace)}/{quote(self.name, safe=':')}"

    def __str__(self) -> str:
        return "/".join(part for part in (self.kind, self.namespace, self.name) if part)


def owner(obj: Object) -> Ref:
    """The workload that a pod belongs to, or the object itself."""
    metadata = obj["metadata"]
    for reference in metadata.get("ownerReferences", []):
        if reference["kind"] == "ReplicaSet":
            return Ref("deployment", metadata["namespace"], reference["name"].rsplit("-", 1)[0])
        if reference["kind"] in ("Job", "Deployment", "StatefulSet", "DaemonSet"):
            return Ref(reference["kind"].lower(), metadata["namespace"], reference["name"])
    return Ref.of(obj)
