"""What a kubelet does with one pod: prepare it, start its containers in order, watch them, and end them."""

import math
from dataclasses import dataclass, field

from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, dig
from daytwo.platform.network.pod_network import PodNetwork
from daytwo.platform.node import machines, statuses
from daytwo.platform.node.container import FIRST_BACK_OFF_S, Container, Sandbox
from daytwo.platform.node.events import Events
from daytwo.platform.node.images import Images
from daytwo.platform.node.inputs import Inputs, MissingInputError
from daytwo.platform.node.probing import LIVENESS, READINESS, STARTUP, Prober
from daytwo.platform.node.runtime import KILLED, Runtime
from daytwo.platform.node.volumes import Volumes
from daytwo.platform.programs.catalogue import PACKAGED
from daytwo.platform.programs.spec import Store
from daytwo.platform.programs.specs import nginx
from daytwo.quantities import amount

SANDBOX_BYTES = 6 << 20
"""What runc needs to make a pod at all."""
_NO_ROOM = (
    "Failed to create pod sandbox: runc create failed: unable to start container process: "
    "container init was OOM-killed (memory limit too low?)"
)


def _memory_limit(container: Container) -> float:
    return amount(dig(container.spec, "resources", "limits", "memory") or 0) or math.inf


def needs_watching(container: Container) -> bool:
    """A program's end is noticed when it is next asked something. A packaged one's is not."""
    has_probes = any(kind in container.spec for kind in (STARTUP, READINESS, LIVENESS))
    has_ended = container.process is not None and container.process.exit_code.done()
    return has_probes or has_ended or container.usage.memory_bytes > _memory_limit(container)


@dataclass(frozen=True)
class Lifecycle:
    cluster: Cluster
    images: Images
    stores: list[Store]
    inputs: Inputs
    volumes: Volumes
    network: PodNetwork
    runtime: Runtime
    prober: Prober
    events: Events
    _pulled: set[tuple[str, str]] = field(default_factory=set)
    _reported: dict[Sandbox, Object] = field(default_factory=dict)

    async def advance(self, sandbox: Sandbox) -> None:
        """Starts what is due, as far as the init containers allow."""
        if sandbox.is_prepared or await self._prepare(sandbox):
            for container in sandbox.containers:
                if container.is_due:
                    await self._start(container)
                has_started = container.running and container.passes(STARTUP) and not container.runs_once
                if container.is_init and not (has_started or container.exit_code == 0):
                    break
        await self.report(sandbox)

    def may_need_dns(self, sandbox: Sandbox) -> bool:
        images = (each.spec["image"] for each in sandbox.containers)
        return any(self.images.program(image) or image == nginx.SPEC.image for image in images)

    def is_built(self, sandbox: Sandbox) -> bool:
        """From source in git, which may read a store as it starts."""
        return any(each.spec["image"] in self.images.builds for each in sandbox.containers)

    async def prepare_ahead(self, sandbox: Sandbox) -> None:
        """While its containers wait for their turn."""
        if not await self._prepare(sandbox):
            sandbox.needs_work = False
            await self.report(sandbox)

    async def _prepare(self, sandbox: Sandbox) -> bool:
        if sum(map(_memory_limit, sandbox.containers)) < SANDBOX_BYTES:
            self.events.add(sandbox.pod, "Warning", "FailedCreatePodSandBox", _NO_ROOM)
            return False
        try:
            await self.volumes.prepare(sandbox)
        except MissingInputError as error:
            self.events.add(sandbox.pod, "Warning", "FailedMount", str(error))
            return False
        await self.network.attach(sandbox)
        sandbox.is_prepared = True
        return True

    async def _start(self, container: Container) -> None:
        if not await self._pull(container):
            return
        try:
            await self.runtime.start(container)
        except MissingInputError as error:
            container.wait("CreateContainerConfigError", str(error))
            self.events.of_container(container, "Warning", "Failed", f"Error: {error}")
            return
        self.events.of_container(container, "Normal", "Created", f"Created container: {container.name}")
        self.events.of_container(container, "Normal", "Started", f"Started container {container.name}")
        if container.running and container.runs_once:
            await self.runtime.stop(container, 0)
        await self._check(container, READINESS)

    async def _pull(self, container: Container) -> bool:
        image, say = container.spec["image"], self.events.of_container
        container.program, container.build = self.images.program(image), self.images.builds.get(image)
        container.store = next((spec for spec in self.stores if spec.image == image), None)
        container.packaged = next((spec for spec in PACKAGED if spec.image == image), None)
        is_public = container.store or container.packaged
        refusal = (
            None if is_public else self.images.refusal(image, await self.inputs.pull_secrets(container.pod))
        )
        is_present = (container.node, image) in self._pulled and container.spec["imagePullPolicy"] != "Always"
        if is_present and not refusal:
            say(container, "Normal", "Pulled", f'Container image "{image}" already present on machine')
            return True
        say(container, "Normal", "Pulling", f'Pulling image "{image}"')
        if not refusal:
            self._pulled.add((container.node, image))
            say(container, "Normal", "Pulled", f'Successfully pulled image "{image}"')
            return True
        say(container, "Warning", "Failed", f'Failed to pull image "{image}": {refusal}')
        say(container, "Warning", "Failed", "Error: ErrImagePull")
        say(container, "Normal", "BackOff", f'Back-off pulling image "{image}"')
        say(container, "Warning", "Failed", "Error: ImagePullBackOff")
        container.wait("ImagePullBackOff", f'Back-off pulling image "{image}": ErrImagePull: {refusal}')
        return False

    async def begin_tick(self, sandbox: Sandbox) -> None:
        """Renews tokens and configuration."""
        has_changed = sandbox.is_prepared and await self.volumes.renew(sandbox)
        for container in sandbox.containers:
            if container.running:
                self.runtime.renew_node_files(container)
                if has_changed:
                    await self.runtime.reload(container)
        sandbox.needs_work |= any(container.is_due for container in sandbox.containers)

    async def watch(self, sandbox: Sandbox) -> None:
        for container in sandbox.containers:
            had_started, was_running = container.passes(STARTUP), container.running
            await self._check(container, READINESS, LIVENESS)
            if was_running and "waiting" in container.state and container.back_off_s == FIRST_BACK_OFF_S:
                await self._start(container)  # The kubelet backs off only from the second kill.
            sandbox.needs_work |= container.is_init and container.passes(STARTUP) and not had_started
        await self.report(sandbox)

    async def _check(self, container: Container, *probes: str) -> None:
        if container.running and container.process and container.process.exit_code.done():
            await self.runtime.reap(container)
        if container.running and container.usage.memory_bytes > _memory_limit(container):
            await self.runtime.stop(container, KILLED, "OOMKilled")
        for kind in (STARTUP, *probes):
            is_its_turn = container.passes(STARTUP) != (kind == STARTUP)
            if container.running and is_its_turn and await self.prober.has_failed(container, kind):
                failed = (
                    f"Container {container.name} failed {kind.removesuffix('Probe')} probe, will be restarted"
                )
                self.events.of_container(container, "Normal", "Killing", failed)
                await self.runtime.stop(container, KILLED)

    async def end(self, sandbox: Sandbox) -> None:
        for container in reversed(sandbox.containers):
            if "running" in container.state:
                self.events.of_container(
                    container, "Normal", "Killing", f"Stopping container {container.name}"
                )
            await self.runtime.stop(container)
        await self.network.detach(sandbox)
        self.volumes.release(sandbox)

    async def report(self, sandbox: Sandbox) -> None:
        if statuses.phase(sandbox) in ("Succeeded", "Failed"):
            for sidecar in (each for each in sandbox.containers if each.running):
                await self.runtime.stop(sidecar)
        status = statuses.status(sandbox, machines.address_of(self.cluster, sandbox.node))
        if status == self._reported.get(sandbox):
            return
        self._reported[sandbox] = status
        for container in sandbox.containers:
            if dig(container.state, "waiting", "reason") == "CrashLoopBackOff":
                backing_off = (
                    f"Back-off restarting failed container {container.name} in pod {container.pod_id}"
                )
                self.events.of_container(container, "Warning", "BackOff", backing_off)
        patch = {"metadata": {"uid": sandbox.pod["metadata"]["uid"]}, "status": status}
        await self.cluster.amend(sandbox.ref, patch, "/status")

    def forget(self, sandbox: Sandbox) -> None:
        self._reported.pop(sandbox, None)
