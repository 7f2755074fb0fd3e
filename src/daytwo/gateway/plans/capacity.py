"""Refuses a write that asks for more than a world can run, by whichever route it comes."""

import json
from collections.abc import Mapping

from daytwo.gateway import limits
from daytwo.gateway.sources import Sources
from daytwo.platform.delivery import desired
from daytwo.platform.kube import pod_limits
from daytwo.platform.kube.pod_limits import PODS_A_WORKLOAD, PODS_IN_ALL
from daytwo.platform.kube.refs import Object, Ref
from daytwo.protocol.problems import Problem


def check_live(sources: Sources, after: Object) -> None:
    """`after` is the API server's reply to a dry run."""
    written = {**after, "metadata": {**after["metadata"], "managedFields": None}}
    limits.check_depth(written)
    if len(json.dumps(written)) > limits.OBJECT_BYTES:
        raise Problem("too_large", f"The object would be over {limits.OBJECT_BYTES:,} bytes. Keep it small.")
    if after["kind"].lower() in pod_limits.KINDS:
        in_git = desired.manifests(sources.profile, sources.repository.files())
        live = pod_limits.live(sources.world.cluster)
        _check_pods(
            [after],
            [*live.values(), *in_git.values()],
            [*(live | {Ref.of(after): after}).values(), *in_git.values()],
        )


def check_git(sources: Sources, old: Mapping[Ref, Object], new: Mapping[Ref, Object]) -> None:
    changed = {ref: manifest for ref, manifest in new.items() if manifest != old.get(ref)}
    live = pod_limits.live(sources.world.cluster)
    _check_pods(
        [*changed.values()], [*live.values(), *old.values()], [*(live | changed).values(), *new.values()]
    )


def _check_pods(written: list[Object], before: list[Object], after: list[Object]) -> None:
    """What git holds counts beside what is live, since GitOps may go back to it."""
    for obj in written:
        if (count := pod_limits.asked_by(obj)) > PODS_A_WORKLOAD:
            raise Problem(
                "too_large",
                f"{Ref.of(obj)} would ask for {count:,} pods, and a workload may have {PODS_A_WORKLOAD}. "
                "Ask for fewer.",
            )
    total = pod_limits.asked_in_all(after)
    if total > PODS_IN_ALL and total > pod_limits.asked_in_all(before):
        raise Problem(
            "too_large",
            f"The workloads would ask for {total:,} pods in all, and this cluster may have {PODS_IN_ALL}. "
            "Ask for fewer, or scale something down first.",
        )
