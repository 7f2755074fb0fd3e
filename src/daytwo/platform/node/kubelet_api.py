"""What the API server asks of a node: container logs, and `metrics.k8s.io` for `kubectl top`."""

import asyncio
import contextlib
import re
from collections.abc import Mapping
from datetime import datetime

from aiohttp import web

from daytwo import label_selectors
from daytwo.platform.clock import Clock, timestamp
from daytwo.platform.kube.cluster import Cluster
from daytwo.platform.kube.refs import Object, Ref, dig
from daytwo.platform.node import system_pods
from daytwo.platform.node.agent import NodeAgent
from daytwo.platform.node.container import Container

GROUP = "metrics.k8s.io/v1beta1"
LEADING_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d(?:\.\d+)?)")
NAMED_MONTH = re.compile(r"\d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d")


def _select(text: str, query: Mapping[str, str], now: float) -> bytes:
    since = now - int(query["sinceSeconds"]) if "sinceSeconds" in query else 0
    if "sinceTime" in query:
        since = datetime.fromisoformat(query["sinceTime"]).timestamp()
    lines, written = [], timestamp(now)
    for line in text.splitlines():
        if found := LEADING_TIME.match(line):
            written = f"{found[1]}T{found[2]}Z"
        elif found := NAMED_MONTH.search(line[:40]):
            with contextlib.suppress(ValueError):
                written = f"{datetime.strptime(found[0], '%d %b %Y %H:%M:%S').isoformat()}Z"
        if not since or datetime.fromisoformat(written).timestamp() >= since:
            lines.append(f"{written} {line}\n" if query.get("timestamps") == "true" else f"{line}\n")
    if "tailLines" in query:
        lines = lines[max(0, len(lines) - int(query["tailLines"])) :]
    return "".join(lines).encode()[: int(query["limitBytes"]) if "limitBytes" in query else None]


def _usage(containers: list[Container]) -> Object:
    cores = sum(container.usage.cores for container in containers)
    memory = sum(container.usage.memory_bytes for container in containers)
    return {"cpu": f"{round(cores * 1e9)}n", "memory": f"{memory // 1024}Ki"}


class KubeletApi:
    def __init__(self, agent: NodeAgent, cluster: Cluster, clock: Clock) -> None:
        self._agent, self._cluster, self._clock = agent, cluster, clock

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        match request.path.strip("/").split("/"):
            case ["containerLogs", namespace, pod, name]:
                return await self._logs(request, Ref("pod", namespace, pod), name)
            case ["apis", "metrics.k8s.io", "v1beta1"]:
                resources = [
                    {
                        "name": name,
                        "singularName": "",
                        "namespaced": scoped,
                        "kind": kind,
                        "verbs": ["get", "list"],
                    }
                    for name, scoped, kind in (("nodes", False, "NodeMetrics"), ("pods", True, "PodMetrics"))
                ]
                return web.json_response(
                    {
                        "kind": "APIResourceList",
                        "apiVersion": "v1",
                        "groupVersion": GROUP,
                        "resources": resources,
                    }
                )
            case ["apis", "metrics.k8s.io", "v1beta1", "nodes", *name]:
                return self._answer(request, "NodeMetrics", self._nodes(), name)
            case ["apis", "metrics.k8s.io", "v1beta1", "pods"]:
                return self._answer(request, "PodMetrics", self._pods(None), [])
            case ["apis", "metrics.k8s.io", "v1beta1", "namespaces", namespace, "pods", *name]:
                return self._answer(request, "PodMetrics", self._pods(namespace), name)
        return web.Response(status=404, text="not found")

    async def _logs(self, request: web.BaseRequest, ref: Ref, name: str) -> web.StreamResponse:
        if ref in system_pods.REFS:
            return web.Response(text="")  # Their programs log by the wall, and name this machine's files.
        container = next((each for each in self._agent.containers(ref) if each.name == name), None)
        if container and container.sandbox.is_lost:
            return web.Response(
                status=503, text=f"dial tcp {container.node}:10250: connect: no route to host"
            )
        previous = request.query.get("previous") == "true"
        path = (container.previous_log if previous else container.log) if container else None
        if container is None or path is None or not path.exists():
            which = f'container "{name}" in pod "{ref.name}"'
            why = dig(container.state, "waiting", "reason") if container else "ContainerCreating"
            problem = (
                f"previous terminated {which} not found"
                if previous
                else f"{which} is waiting to start: {why}"
            )
            return web.Response(status=400, text=problem)
        response = web.StreamResponse(headers={"Content-Type": "text/plain"})
        await response.prepare(request)
        with path.open(errors="replace") as log:
            await response.write(_select(log.read(), request.query, self._clock.now))
            while request.query.get("follow") == "true" and container.running and request.transport:
                await asyncio.sleep(0.25)
                await response.write(log.read().encode())
        return response

    def _nodes(self) -> list[Object]:
        running = self._agent.running()
        return [
            {
                "metadata": {"name": name, "labels": node["metadata"].get("labels", {})},
                "usage": _usage([container for container in running if container.node == name]),
            }
            for node in self._cluster.objects("node")
            if (name := node["metadata"]["name"])
        ]

    def _pods(self, namespace: str | None) -> list[Object]:
        return [
            {
                "metadata": {"name": pod.ref.name, "namespace": pod.ref.namespace, "labels": pod.labels},
                "containers": [{"name": each.name, "usage": _usage([each])} for each in running],
            }
            for pod in self._agent.sandboxes()
            if namespace in (None, pod.ref.namespace)
            if (running := [each for each in pod.containers if each.running])
        ]

    def _answer(
        self, request: web.BaseRequest, kind: str, items: list[Object], name: list[str]
    ) -> web.Response:
        selector = label_selectors.parsed(request.query.get("labelSelector", ""))
        chosen = [
            {
                "kind": kind,
                "apiVersion": GROUP,
                "timestamp": timestamp(self._clock.now),
                "window": "1m",
                **item,
            }
            for item in items
            if name in ([], [item["metadata"]["name"]])
            and label_selectors.selects(selector, item["metadata"]["labels"])
        ]
        if not name:
            return web.json_response(
                {"kind": f"{kind}List", "apiVersion": GROUP, "metadata": {}, "items": chosen}
            )
        return web.json_response(chosen[0]) if chosen else web.Response(status=404, text="not found")
