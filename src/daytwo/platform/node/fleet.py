"""The nodes: their agent, their API, the network between their pods, their shells and their health."""

import random
from collections.abc import Callable

import aiohttp

from daytwo.platform.clock import Clock, Note
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.network.pod_network import PodNetwork
from daytwo.platform.node import system_pods
from daytwo.platform.node.agent import NodeAgent
from daytwo.platform.node.claims import Claims
from daytwo.platform.node.conditions import NodeConditions
from daytwo.platform.node.container import Sandbox
from daytwo.platform.node.disks import Disks
from daytwo.platform.node.events import Events
from daytwo.platform.node.forker import Forker
from daytwo.platform.node.health import NodeHealth
from daytwo.platform.node.images import Images
from daytwo.platform.node.inputs import Inputs
from daytwo.platform.node.kubelet_api import KubeletApi
from daytwo.platform.node.lifecycle import Lifecycle
from daytwo.platform.node.lines import Lines
from daytwo.platform.node.probing import Prober
from daytwo.platform.node.proxy import ServiceProxy
from daytwo.platform.node.runtime import Runtime
from daytwo.platform.node.server_logs import ServerLogs
from daytwo.platform.node.shells import Shells
from daytwo.platform.node.tokens import Tokens
from daytwo.platform.node.visits import Visits
from daytwo.platform.node.volumes import Volumes
from daytwo.platform.programs.site import Site
from daytwo.platform.stores.stores import Stores
from daytwo.platform.tasks import Tasks
from daytwo.platform.telemetry.logs import LogStore


class Fleet:
    def __init__(
        self,
        site: Site,
        forker: Forker,
        images: Images,
        cluster: Cluster,
        stores: Stores,
        tokens: Tokens,
        logs: LogStore,
        clock: Clock,
        note: Note,
        draw: Callable[[str], random.Random],
        tasks: Tasks,
        http: aiohttp.ClientSession,
    ) -> None:
        self._site, self._cluster = site, cluster
        folder, sandboxes, events = site.folder("pods"), dict[str, Sandbox](), Events(cluster.kube, tasks)
        inputs, disks = (
            Inputs(cluster, tokens, site.authority.certificate.read_bytes()),
            Disks(site.has_namespaces),
        )
        volumes = Volumes(inputs, disks, Claims(cluster, disks, events, tasks, folder / "claims"))
        self.network = network = PodNetwork(site, cluster, sandboxes, tasks)
        lines = Lines(http)
        self.runtime = runtime = Runtime(
            site, forker, inputs, volumes, network, stores, ServerLogs(site, logs, clock), clock, lines
        )
        visits = Visits(runtime, disks, folder)
        prober = Prober(network, visits, events, clock, lines, http, stores)
        lifecycle = Lifecycle(
            cluster, images, stores.specs, inputs, volumes, network, runtime, prober, events
        )
        self.agent = agent = NodeAgent(cluster, lifecycle, sandboxes, tasks, folder)
        self.shells = Shells(agent, network, visits, stores)
        self.kubelet_api = KubeletApi(agent, cluster, clock)
        self.proxy = ServiceProxy(site, stores.profile.name, cluster, network, clock, draw("traces"), lines)
        self.conditions = NodeConditions(cluster, agent, events, clock)
        self.health = NodeHealth(cluster, agent, logs, clock, note)
        self.devices = inputs.devices
        self.devices.append(self.health.device)

    async def tick(self) -> None:
        """What the nodes do by themselves."""
        await self.health.tick()
        await self.conditions.tick()
        await self.agent.volumes.claims.tick()
        await system_pods.keep_shown(self._cluster, self._site.programs)
        await self.agent.begin_tick()
