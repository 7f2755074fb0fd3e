"""Which parts of the world work on this tick, each on its own, so that no outage hides another."""

from collections import defaultdict

from daytwo.shop.provider import Provider
from daytwo.world.cluster import Cluster
from daytwo.world.customers import Customers
from daytwo.world.nodes.agent import NodeAgent
from daytwo.world.nodes.container import Container
from daytwo.world.refs import Object, Ref


def behind(service: Object | None, running: list[Container]) -> list[Container]:
    """The running pods that a Service selects."""
    if not (service and (selector := service["spec"].get("selector"))):
        return []
    namespace = service["metadata"]["namespace"]
    return [
        pod for pod in running if pod.ref.namespace == namespace and selector.items() <= pod.labels.items()
    ]


class Parts:
    def __init__(self, cluster: Cluster, agent: NodeAgent, customers: Customers, provider: Provider) -> None:
        self._cluster, self._agent, self._customers, self._provider = cluster, agent, customers, provider
        self._objects: set[str] = set()
        """What has worked once, so that it shows as failed when it is deleted."""

    def working(self, tick: int, on_trial: bool) -> dict[str, bool]:
        """A part is left out where the tick does not tell. A canary may fail the requests that it gets."""
        running = self._agent.running()
        deployments = {Ref.of(each) for each in self._cluster.objects("deployment")}
        workloads = deployments & {pod.workload for pod in running if pod.labels.get("track") != "canary"}
        services = {Ref.of(each) for each in self._cluster.objects("service") if behind(each, running)}
        self._objects |= (up := set(map(str, workloads | services)))
        parts = {name: name in up for name in sorted(self._objects)}
        for pod in (each for each in running if each.workload in workloads):
            for setting, host in pod.env.items():
                if setting.endswith("_HOST"):
                    name, namespace, *_ = [*host.split("."), pod.ref.namespace]
                    link = f"{pod.workload}'s {setting}"
                    parts[link] = parts.get(link, True) and Ref("service", namespace, name) in services
        if self._customers.last_batch_tick == tick and not on_trial:
            parts |= self._journeys(tick)
        return parts

    def _journeys(self, tick: int) -> dict[str, bool]:
        outcomes = defaultdict(set)
        for tenant, succeeded in self._customers.last_batch:
            outcomes[tenant].add(succeeded)
        parts = {f"checkout for {name}": True in seen for name, seen in outcomes.items() if len(seen) == 1}
        charged = any(charge.tick == tick for charge in self._provider.charges.values())
        if charged or any(succeeded for _, succeeded in self._customers.last_batch):
            parts["payment"] = charged
        return parts
