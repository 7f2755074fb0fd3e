"""Searches every pod of a live episode through `kubectl exec`, for answers and for ways out."""

import asyncio
import base64
import gzip
import json
import os
from collections.abc import Mapping
from pathlib import Path

from daytwo.platform.network import addresses
from daytwo.platform.programs.catalogue import SPECS
from daytwo.platform.programs.layout import Port
from daytwo.runner.episode.play import LiveEpisode
from daytwo.runner.host.machine import Machine
from daytwo.runner.sandbox.kit import Kit

SCRIPT = Path(__file__).with_suffix(".sh")
OPEN_MEMORY = "its first process's memory is open"
NOBODYS_ADDRESS = "192.0.2.1"
"""Reserved for documentation. It stands for the outside."""


def _forbidden_places() -> list[str]:
    """The world's own servers, at each address of the world that a pod can send to."""
    ports = [2379, *Port, *(port for spec in SPECS.values() for port in spec.ports)]
    hosts = ("127.0.0.1", addresses.ROUTER_ADDRESS, addresses.node_address(0), addresses.API_ADDRESS)
    return [f"{NOBODYS_ADDRESS}/80", *(f"{host}/{port:d}" for host in hosts for port in ports)]


async def _kubectl(machine: Machine, environment: Mapping[str, str], *words: str) -> tuple[int | None, str]:
    process = await asyncio.create_subprocess_exec(
        machine.programs.path("kubectl"),
        *words,
        env=environment,
        stdin=asyncio.subprocess.DEVNULL,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    printed, complaint = await process.communicate()
    return process.returncode, (complaint if process.returncode else printed).decode(errors="replace")


async def search_pods(episode: LiveEpisode, machine: Machine, needles: Mapping[str, str]) -> list[str]:
    """A sentence for each leak. What a pod holds is searched out here, so no needle enters one."""
    kit = Kit(episode.scratch / "pod-search", machine.programs)
    kit.write_kubeconfig((await episode.admit()).kubeconfig)
    environment = kit.variables(kit.root, os.environ) | {"HOME": str(kit.root)}
    code, listed = await _kubectl(machine, environment, "get", "pods", "-A", "-o", "json")
    if code:
        return [f"the search of pods failed: {listed}"]
    findings, entered = [], 0
    for pod in json.loads(listed)["items"]:
        for container in pod["spec"]["containers"]:
            namespace, name = pod["metadata"]["namespace"], pod["metadata"]["name"]
            command = ("bash", "-c", SCRIPT.read_text(), "search", *_forbidden_places())
            code, printed = await _kubectl(
                machine, environment, "exec", "-n", namespace, name, "-c", container["name"], "--", *command
            )
            if code and "has no shell" in printed:
                continue
            entered += 1
            found = [f"the search failed: {printed[-300:]}"] if code else findings_in(printed, needles)
            findings += [f"in {namespace}/{name}, {each}" for each in found]
    return findings if entered else ["the search entered no pod"]


def findings_in(printed: str, needles: Mapping[str, str]) -> list[str]:
    said, _, packed = printed.rpartition("---\n")
    held = gzip.decompress(base64.b64decode(packed))
    readable = [f"{name} can be read" for name, needle in needles.items() if needle.encode() in held]
    return [*said.splitlines(), *readable, *([OPEN_MEMORY] if f"{OPEN_MEMORY}\n".encode() in held else [])]
