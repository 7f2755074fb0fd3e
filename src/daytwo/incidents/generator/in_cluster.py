"""What the mechanisms that act on pods, nodes and the network share."""

import re

from daytwo.apps.company import edits
from daytwo.apps.company.edits import Edit
from daytwo.apps.company.model import Service
from daytwo.incidents.controls import ref
from daytwo.incidents.generator.answers import look
from daytwo.incidents.generator.mechanism import Mechanism
from daytwo.platform.kube.client import KubeError
from daytwo.platform.kube.refs import Ref, owner
from daytwo.platform.node.machines import POOL
from daytwo.protocol.playbook import Look

TOO_MANY_REQUESTS = 429
_PINNED = re.compile(r"(      nodeSelector: .*\n      tolerations: .*\n)?(      containers:\n)")


def importing(service: Service, lines: str) -> Edit:
    """Its source has these before any other import."""

    def edit(files: dict[str, str]) -> None:
        docstring, _, rest = files[service.source].partition("\n\n")
        gap = "\n" * rest.startswith(f"from {service.style.framework} ")
        files[service.source] = f"{docstring}\n\n{lines}\n{gap}{rest}"

    return edit


def pinned(service: Service, pool: str | None) -> Edit:
    """With None, its pods may run on any ordinary node."""
    lines = (
        f"      nodeSelector: {{{POOL}: {pool}}}\n"
        f"      tolerations: [{{key: {POOL}, value: {pool}, effect: NoSchedule}}]\n"
    )
    return edits.manifest(service, _PINNED, rf"{lines if pool else ''}\2")


class ClusterMechanism(Mechanism):
    placing = "*.spec.nodeSelector.* *.spec.tolerations *.spec.affinity.*"
    """The fields that say where a workload's pods may run."""

    # Before the boot.

    def has_always(self, *changes: Edit) -> None:
        """Changes the repository's first files, so that no commit can be blamed."""
        for edit in changes:
            edit(self.world.blueprint.files)

    def importing(self, module: str) -> Edit:
        """The site's source imports it before anything else."""
        return importing(self.site, f"import {module}")

    def add_pool(self, pool: str) -> str:
        """Returns the name of its one node. Only what is pinned runs there, whatever the scheduler draws."""
        node = f"node-{pool}"
        self.world.blueprint.nodes[node], self.world.blueprint.pools[node] = 0, pool
        return node

    def pinned(self, pool: str | None, service: Service | None = None) -> Edit:
        return pinned(service or self.site, pool)

    # What other people and their tools do, outside git.

    async def evict(self, pod: str) -> bool:
        """False when a disruption budget forbids it."""
        named = ref(self.world, pod)
        metadata = {"name": named.name, "namespace": named.namespace}
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": metadata}
        try:
            await self.world.cluster.kube.request("POST", f"{named.path}/eviction", eviction)
        except KubeError as error:
            # Kubernetes answers 500 for a pod that two budgets hold.
            if error.status == TOO_MANY_REQUESTS or "PodDisruptionBudget" in str(error):
                return False
            if not error.is_about_the_object:
                raise
        await self.world.cluster.refresh()
        return True

    async def retire_pods(self) -> None:
        """The site's pods have reached their age limit. What a new pod lacks shows only now."""
        for pod in self.pod_names():
            await self.evict(pod)
            self.report_log("descheduler", "info", f'msg="Evicted pod" pod={pod} strategy=PodLifeTime')

    # Reading.

    def pod_names(self, node: str | None = None) -> list[str]:
        """The site's pods, or all on that node, whether they have started or not."""
        site = ref(self.world, self.site.deployment)
        return [
            str(Ref.of(pod))
            for pod in self.world.cluster.objects("pod")
            if "deletionTimestamp" not in pod["metadata"]
            if (pod["spec"].get("nodeName") == node if node else owner(pod) == site)
        ]

    def in_pod(self, fact: str, shows: str) -> Look:
        """In the status and the events of the site's pod."""
        return look(fact, shows, "cluster", object=self.pod_names()[0])

    def in_callers(self, fact: str, shows: str) -> Look:
        """Among the errors that name the site's Service."""
        return look(fact, shows, "logs", text=self.site.host, level="error")
