"""Which pods a drain evicts, and which of them a disruption budget holds back."""

from collections import Counter
from typing import Any

from daytwo.gateway.sources import Sources
from daytwo.label_selectors import selects
from daytwo.platform.kube.client import KubeError
from daytwo.platform.kube.refs import Object, Ref, dig, owner
from daytwo.platform.kube.settling import is_ready
from daytwo.platform.kube.system import is_mirror


def eviction(pod: Object) -> dict[str, Any]:
    ref = Ref.of(pod)
    body = {
        "apiVersion": "policy/v1",
        "kind": "Eviction",
        "metadata": {"name": ref.name, "namespace": ref.namespace},
        "deleteOptions": {"preconditions": {"uid": pod["metadata"]["uid"]}},
    }
    return {"method": "POST", "path": f"{ref.path}/eviction", "body": body}


def drained_from(node: Ref, pods: list[Object]) -> list[Object]:
    """A DaemonSet's pods and mirror pods belong to their node."""
    on_it = (pod for pod in pods if pod["spec"].get("nodeName") == node.name)
    return [pod for pod in on_it if not is_mirror(pod) and owner(pod).kind != "daemonset"]


class Budgets:
    """Spent as one drain goes from pod to pod."""

    def __init__(self, sources: Sources, budgets: list[Object]) -> None:
        self._sources, self._budgets, self._spent = sources, budgets, Counter[Ref]()

    async def holding(self, pod: Object) -> Ref | None:
        """The budget that forbids its eviction. If there is none, the pod counts as evicted."""
        for budget in self._budgets:
            ref, selector = Ref.of(budget), dig(budget, "spec", "selector")
            if ref.namespace != Ref.of(pod).namespace or selector is None:
                continue
            if not selects(selector, pod["metadata"].get("labels", {})):
                continue
            is_spent = self._spent[ref] >= (dig(budget, "status", "disruptionsAllowed") or 0)
            if (is_ready(pod) and is_spent) or await self._is_refused(pod):
                return ref
            self._spent[ref] += is_ready(pod)
        return None

    async def _is_refused(self, pod: Object) -> bool:
        try:
            await self._sources.as_executor.request(**eviction(pod), params={"dryRun": "All"})
        except KubeError as error:
            return error.status != 404
        return False
