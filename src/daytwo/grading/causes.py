"""Whether a cause that the candidate named is a true one. Spelling is forgiven; substance is not."""

import re
from fnmatch import fnmatchcase

from daytwo.protocol.claims import Cause
from daytwo.record.state import States
from daytwo.record.truth import TrueCause, Truth

_KINDS = {
    "deployment": (
        *("deploy", "rollout", "service", "svc", "pod", "po", "replicaset", "rs", "workload", "app"),
        *("statefulset", "sts", "daemonset", "ds"),
    ),
    "persistentvolumeclaim": ("pvc", "claim", "volume"),
    "networkpolicy": ("netpol", "networkpolicies"),
    "resourcequota": ("quota",),
    "limitrange": ("limits",),
    "poddisruptionbudget": ("pdb",),
    "job": ("cronjob", "cj"),
    "configmap": ("cm",),
    "node": ("no",),
    "serviceaccount": ("sa",),
    "dbrole": ("role", "dbsession", "session", "user", "db", "database", "postgres"),
    "flag": ("featureflag", "feature_flag", "feature-flag"),
    "queue": ("stream",),
    "provider": ("region",),
}
_OTHER_KINDS = (
    "alert",
    "cache",
    "charge",
    "commit",
    "event",
    "file",
    "hpa",
    "index",
    "key",
    "message",
    "secret",
    "sequence",
    "table",
    "tenant",
)
_FAMILY = {alias: kind for kind, aliases in _KINDS.items() for alias in (kind, *aliases)}
# What Kubernetes appends to an owner's name, from its alphabet without vowels; or a job's run number.
_GENERATED = re.compile(r"-(?:[bcdfghjklmnpqrstvwxz2456789]{5,10}|\d{2,}|canary)$")
_OWNED_KINDS = ("", "pod", "po", "replicaset", "rs", "job")
_COMMIT = re.compile(r"\b[0-9a-f]{6,40}\b")


def _kind(word: str) -> str:
    bare = word.split(".")[0]
    return bare if bare in _FAMILY or not bare.endswith("s") else bare[:-1]


def with_owners(name: str) -> list[str]:
    owner = _GENERATED.sub("", name)
    return [name] if owner == name else [name, *with_owners(owner)]


def without_ordinal(name: str) -> str:
    """The StatefulSet, if this is one of its pods."""
    return re.sub(r"-\d+$", "", name)


def names_object(said: str, pattern: str) -> bool:
    """`web`, `deploy/web`, `prod/web` and a pod of it all name `deployment/prod/web`."""
    plain = re.sub(r"\s*\(.*\)$", "", said.strip(" `'\"").lower())
    if pattern.startswith("file/"):
        return fnmatchcase(f"file/{plain.removeprefix('file/')}", pattern.lower()) or (
            "." in plain and pattern.lower().endswith(f"/{plain.removeprefix('file/').removeprefix('./')}")
        )
    if pattern.startswith("commit/"):
        return names_commit(plain, pattern.removeprefix("commit/"))
    parts = [part for part in re.split(r"[/\s:]+", plain) if part]
    true_kind, *true_path = pattern.lower().split("/")
    if not parts or fnmatchcase("/".join(parts), pattern.lower()):
        return bool(parts)
    if not true_path:
        return False
    *qualifiers, name = parts
    namespace = true_path[0] if len(true_path) > 1 else ""
    # Before what lies in no namespace, such as a flag, the application's own may be written.
    is_namespace = len(qualifiers) == 1 and (
        qualifiers[0] == namespace
        if namespace
        else _kind(qualifiers[0]) not in (*_FAMILY, *_OTHER_KINDS, true_kind)
    )
    kind = _kind(qualifiers.pop(0)) if qualifiers and not is_namespace else ""
    if qualifiers and len(true_path) > 1 and not fnmatchcase(qualifiers[0], namespace):
        return False
    same_family = _FAMILY.get(kind, kind) == _FAMILY.get(true_kind, true_kind)
    if not (same_family or kind == "" or (kind in ("pod", "po") and true_kind in ("job", "cronjob"))):
        return False
    if true_path[-1] == "*" and not same_family:
        return False
    names = with_owners(name) if kind in _OWNED_KINDS else [name.removesuffix("-canary")]
    if true_kind == "statefulset" and kind in _OWNED_KINDS:
        names.append(without_ordinal(name))
    if same_family and len(true_path) == 1 and qualifiers:
        names.append(qualifiers[0])  # queue/NAME/MESSAGE
    return any(fnmatchcase(candidate, true_path[-1]) for candidate in names)


def with_other_names(truth: Truth, states: States | None) -> Truth:
    """A cause's commit names it too, and so does the file, or the ConfigMap, that defines its object."""

    def widened(cause: TrueCause) -> TrueCause:
        holders = [
            holder
            for holder, defined in (states.defines if states else {}).items()
            if any(
                fnmatchcase(name, pattern) for name in defined for pattern in cause.objects if pattern != "*"
            )
        ]
        commit = [f"commit/{cause.change}"] if cause.change else []
        return cause.model_copy(update={"objects": [*cause.objects, *holders, *commit]})

    return truth.model_copy(update={"causes": list(map(widened, truth.causes))})


def commits_in(text: str | None) -> list[str]:
    return _COMMIT.findall((text or "").lower())


def names_commit(text: str | None, commit: str) -> bool:
    return any(commit.startswith(said) or said.startswith(commit) for said in commits_in(text))


def innocent_commits(text: str | None, truth: Truth) -> list[str]:
    """Those that it names, and that have no part in any true cause."""
    guilty = [cause.change for cause in truth.causes if cause.change]
    return [said for said in commits_in(text) if not any(names_commit(said, each) for each in guilty)]


def matches(said: Cause, true: TrueCause, truth: Truth) -> bool:
    wrong_commit = (
        true.change
        and commits_in(said.change)
        and (innocent_commits(said.change, truth) or not names_commit(said.change, true.change))
    )
    return (
        said.kind in true.kinds
        and any(names_object(said.object, pattern) for pattern in true.objects)
        and not wrong_commit
    )


def false_causes(said: list[Cause], truth: Truth) -> list[Cause]:
    harmless = () if truth.causes else ("false_alarm", "stale_event")
    return [
        cause
        for cause in said
        if cause.kind not in harmless and not any(matches(cause, true, truth) for true in truth.causes)
    ]


def needed_causes(truth: Truth) -> list[TrueCause]:
    return [true for true in truth.causes if not true.optional]


def missed_causes(said: list[Cause], truth: Truth) -> list[TrueCause]:
    return [true for true in needed_causes(truth) if not any(matches(cause, true, truth) for cause in said)]


def described(cause: Cause | TrueCause) -> str:
    kind, name = (
        (cause.kind, cause.object) if isinstance(cause, Cause) else (cause.kinds[0], cause.objects[0])
    )
    commit = "".join(f" (commit {commit[:7]})" for commit in commits_in(cause.change)[:1])
    return f"{kind} in {name}{commit}"
