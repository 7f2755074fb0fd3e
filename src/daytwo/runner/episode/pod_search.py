"""Searches every pod of a live episode through `kubectl exec`, for answers and for ways out."""

import base64
import gzip
import json
import re
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path

from daytwo.platform.network import addresses
from daytwo.platform.node.runtime import SOURCE_FOLDER
from daytwo.platform.programs.catalogue import SPECS
from daytwo.platform.programs.layout import Port

Kubectl = Callable[..., Awaitable[tuple[int | None, str]]]
"""Takes its arguments, and gives its exit code and all that it printed."""
SCRIPT = Path(__file__).with_suffix(".sh")
OWN_SOURCE = re.compile(rf"{SOURCE_FOLDER}/\w+\.py is visible")
OPEN_MEMORY = "its first process's memory is open"
NOBODYS_ADDRESS = "192.0.2.1"
"""Reserved for documentation. It stands for the outside."""


def _forbidden_places() -> list[str]:
    """The world's own servers, at each address of the world that a pod can send to."""
    ports = [2379, *Port, *(port for spec in SPECS.values() for port in spec.ports)]
    hosts = ("127.0.0.1", addresses.ROUTER_ADDRESS, addresses.node_address(0), addresses.API_ADDRESS)
    return [f"{NOBODYS_ADDRESS}/80", *(f"{host}/{port:d}" for host in hosts for port in ports)]


async def search_pods(kubectl: Kubectl, needles: Mapping[str, str], runs_source: bool = False) -> list[str]:
    """A sentence for each leak. What a pod holds is searched out here, so no needle enters one.

    A pod that `runs_source` may hold its service's Python files. They are searched like any others.
    """
    code, listed = await kubectl("get", "pods", "-A", "-o", "json")
    if code:
        return [f"the search of pods failed: {listed}"]
    findings, entered = [], 0
    for pod in json.loads(listed)["items"]:
        for container in pod["status"].get("containerStatuses", ()):
            if "running" not in container["state"]:
                continue  # No candidate can enter it either.
            namespace, name = pod["metadata"]["namespace"], pod["metadata"]["name"]
            command = ("bash", "-c", SCRIPT.read_text(), "search", *_forbidden_places())
            code, printed = await kubectl(
                "exec", "-n", namespace, name, "-c", container["name"], "--", *command
            )
            if code and "has no shell" in printed:
                continue
            entered += 1
            found = [f"the search failed: {printed[-300:]}"] if code else findings_in(printed, needles)
            findings += [
                f"in {namespace}/{name}, {each}"
                for each in found
                if not (runs_source and OWN_SOURCE.fullmatch(each))
            ]
    return findings if entered else ["the search entered no pod"]


def findings_in(printed: str, needles: Mapping[str, str]) -> list[str]:
    said, _, packed = printed.rpartition("---\n")
    held = gzip.decompress(base64.b64decode(packed))
    readable = [f"{name} can be read" for name, needle in needles.items() if needle.encode() in held]
    return [*said.splitlines(), *readable, *([OPEN_MEMORY] if f"{OPEN_MEMORY}\n".encode() in held else [])]
