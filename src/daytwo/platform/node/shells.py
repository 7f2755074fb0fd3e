"""Commands and connections inside pods, for `exec`, `cp` and `port-forward`."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from daytwo.platform.kube.refs import Ref
from daytwo.platform.network.pod_network import PodNetwork
from daytwo.platform.node import root_files, system_pods
from daytwo.platform.node.agent import NodeAgent
from daytwo.platform.node.container import Container, Sandbox
from daytwo.platform.node.file_digests import digests, remove_pipes
from daytwo.platform.node.visits import Ending, Output, Visits
from daytwo.platform.stores.stores import Stores

__all__ = ["Ending", "NoShellError", "Shells"]
DEFAULT_CONTAINER = "kubectl.kubernetes.io/default-container"


class NoShellError(Exception):
    pass


class Shells:
    def __init__(self, agent: NodeAgent, network: PodNetwork, visits: Visits, stores: Stores) -> None:
        self._agent, self._network, self._visits, self._stores = agent, network, visits, stores
        self._one_at_a_time = asyncio.Lock()
        self._scratch: dict[tuple[Container, int], set[str]] = {}
        """By a container's life: the files that commands added to its root. No program looks for them."""

    def _sandbox(self, pod: Ref) -> Sandbox:
        if not self._network.is_real:
            raise NoShellError(f"Pods cannot be entered on this machine: {self._network.why_not_real}.")
        if pod in system_pods.REFS:
            raise NoShellError(f"{pod} is a system pod, and its image has no shell.")
        if (sandbox := next((each for each in self._agent.sandboxes() if each.ref == pod), None)) is None:
            raise NoShellError(f"{pod} runs on no node. `kubectl get pods` shows those that do.")
        return sandbox

    def find(self, pod: Ref, container: str = "") -> Container:
        sandbox = self._sandbox(pod)
        named = {each.name: each for each in sandbox.containers}
        usual = sandbox.pod["metadata"].get("annotations", {}).get(DEFAULT_CONTAINER)
        name = container or (usual if usual in named else sandbox.pod["spec"]["containers"][0]["name"])
        if name not in named:
            raise NoShellError(f"{pod} has no container {name!r}. Choose from: {', '.join(named)}.")
        if named[name].packaged:
            raise NoShellError(f"{pod} is a system pod, and its image has no shell.")
        if not named[name].running:
            raise NoShellError(f"The container {name} of {pod} is not running. `kubectl describe` says why.")
        return named[name]

    async def run(
        self,
        container: Container,
        command: Sequence[str],
        *,
        stdin: AsyncIterator[bytes] | None = None,
        output: Output,
        tty: bool = False,
    ) -> Ending:
        more = self._stores.shell_environment(container.store) if container.store else {}
        async with self._one_at_a_time:
            self.find(container.ref, container.name)
            had = self._own_files(container)
            try:
                return await self._visits.run(container, command, stdin, output, tty=tty, more_env=more)
            finally:
                for folder in (root_files.root_of(container), *container.sandbox.volumes.values()):
                    remove_pipes(folder)
                added = self._own_files(container).keys() - had
                self._scratch.setdefault((container, container.restarts), set()).update(added)
                if container.program:
                    await self._agent.ask(container, "/-/ready")

    async def connect(self, pod: Ref, port: int) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        sandbox = self._sandbox(pod)
        if sandbox.network is None or sandbox.leaving or sandbox.is_lost:
            raise NoShellError(f"{pod} is not running. `kubectl describe` says why.")
        return await asyncio.open_connection(sock=await self._network.dial_inside(sandbox.network, port))

    def _own_files(self, container: Container) -> dict[str, str]:
        if not container.program:
            return {}  # A store's server reads none of its pod's files.
        scratch = self._scratch.get((container, container.restarts), set())
        found = digests(root_files.root_of(container), skipping=root_files.SCRATCH)
        return {path: digest for path, digest in found.items() if path not in scratch}

    def files(self) -> dict[str, dict[str, str]]:
        """By claim or workload, then by path: a digest of each file that is no scratch."""
        held = {str(claim): digests(folder) for claim, folder in self._agent.volumes.claims.folders().items()}
        for container in self._agent.running():
            found = {f"/{path}": digest for path, digest in self._own_files(container).items()}
            for target, folder in _empty_dirs(container).items():
                found |= {f"{target}/{path}": digest for path, digest in digests(folder).items()}
            named = {f"{container.ref.name}/{container.name}:{path}": each for path, each in found.items()}
            held.setdefault(str(container.workload), {}).update(named)
        return held


def _empty_dirs(container: Container) -> dict[str, Path]:
    """By where they are mounted. One that is mounted as /tmp is scratch."""
    names = {volume["name"] for volume in container.pod["spec"].get("volumes", []) if "emptyDir" in volume}
    return {
        mount["mountPath"].rstrip("/"): container.sandbox.volumes[mount["name"]]
        for mount in container.spec.get("volumeMounts", [])
        if mount["name"] in names and mount["mountPath"].strip("/") not in root_files.SCRATCH
    }
