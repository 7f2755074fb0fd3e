"""The nodes: their agent, their API, the network between their pods, and their health."""

import random
from collections.abc import Callable

import aiohttp

from daytwo.platform.clock import Clock, Note
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.node.agent import NodeAgent
from daytwo.platform.node.forker import Forker
from daytwo.platform.node.health import NodeHealth
from daytwo.platform.node.images import Images
from daytwo.platform.node.inputs import Inputs
from daytwo.platform.node.kubelet_api import KubeletApi
from daytwo.platform.node.proxy import ServiceProxy
from daytwo.platform.node.runtime import Runtime
from daytwo.platform.node.tokens import Tokens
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
        inputs = Inputs(cluster, tokens, stores.profile.store_namespace)
        runtime = Runtime(site, forker, images, inputs, stores, logs, clock, http)
        self.agent = NodeAgent(cluster, runtime, tasks, site.folder("pods"))
        self.kubelet_api = KubeletApi(self.agent, cluster, clock)
        self.proxy = ServiceProxy(site, stores.profile.name, cluster, self.agent, clock, draw("traces"), http)
        self.health = NodeHealth(cluster, self.agent, logs, clock, note)
        inputs.devices.append(self.health.device)
