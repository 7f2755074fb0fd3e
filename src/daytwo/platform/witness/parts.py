"""Which parts of the world work on this tick, each on its own, so that no outage hides another."""

from daytwo.platform.delivery.desired import RESTARTABLE
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref
from daytwo.platform.kube.system import DNS_SERVICE
from daytwo.platform.network.endpoints import ports_of
from daytwo.platform.node.container import Container
from daytwo.platform.node.fleet import Fleet


def behind(service: Object | None, running: list[Container]) -> list[Container]:
    """The running pods that a Service selects."""
    if not (service and (selector := service["spec"].get("selector"))):
        return []
    namespace = service["metadata"]["namespace"]
    return [
        pod for pod in running if pod.ref.namespace == namespace and selector.items() <= pod.labels.items()
    ]


class Parts:
    def __init__(self, cluster: Cluster, fleet: Fleet) -> None:
        self._cluster, self._agent, self._network = cluster, fleet.agent, fleet.network
        self._objects: set[str] = set()
        """What has worked once, so that it shows as failed when it is deleted."""

    def working(self) -> dict[str, bool]:
        """Workloads, Services, and the links from one to the other. The application adds its journeys."""
        running = [each for each in self._agent.running() if each.sandbox.ready]
        lasting = {Ref.of(each) for kind in RESTARTABLE for each in self._cluster.objects(kind)}
        workloads = lasting & {pod.workload for pod in running if pod.labels.get("track") != "canary"}
        services = {Ref.of(each) for each in self._cluster.objects("service") if behind(each, running)}
        self._objects |= (up := set(map(str, workloads | services)))
        parts = {name: name in up for name in sorted(self._objects)}
        for pod in (each for each in running if each.workload in workloads):
            for setting, host in pod.env.items():
                if setting.endswith("_HOST"):
                    name, namespace, *_ = [*host.split("."), pod.ref.namespace]
                    link = f"{pod.workload}'s {setting}"
                    parts[link] = parts.get(link, True) and self._reaches(
                        pod, Ref("service", namespace, name)
                    )
        return parts

    def _reaches(self, pod: Container, name: Ref) -> bool:
        """By its name, so a policy that forgets DNS cuts the link too."""
        has_policies = self._network.is_real and self._cluster.objects("networkpolicy")
        return self._is_open(pod, name) and (not has_policies or self._is_open(pod, DNS_SERVICE))

    def _is_open(self, pod: Container, name: Ref) -> bool:
        service = self._cluster.find(name)
        return service is not None and any(
            self._network.reachable(service, port, pod.sandbox.ip) for port in ports_of(service)
        )
