"""Collects a namespace's state, events and logs with the user's kubectl. It only reads, and no Secret."""

import json
import math
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from daytwo.errors import UsageError
from daytwo.rca.logs.times import iso
from daytwo.rca.source import Tree
from daytwo.rca.wording import counted, one_line, shortened

# One call for each, so that a role which may not list one kind still gives the others.
_KINDS = (
    "events deployments statefulsets daemonsets replicasets jobs cronjobs services endpoints ingresses "
    "networkpolicies configmaps persistentvolumeclaims resourcequotas horizontalpodautoscalers nodes"
)
_NAME = re.compile(r"[a-z\d][a-z\d.-]*")
_MOST_CONTAINERS = 200
_MOST_LINES = 5000
_MOST_LOG_BYTES = 10_000_000
_CALL_SECONDS = 60
_AT_ONCE = 4


@dataclass
class Collection:
    """A folder of what kubectl printed, and a warning for each thing that it would not."""

    folder: Path
    warnings: list[str] = field(default_factory=list)


class _Kubectl:
    def __init__(self, namespace: str, context: str | None, folder: Path) -> None:
        program = shutil.which("kubectl")
        if program is None:
            raise UsageError(
                "--namespace needs kubectl, which is not on PATH. Install it, or name saved output."
            )
        self._command = [program, f"--namespace={namespace}", *([f"--context={context}"] if context else [])]
        self._folder = folder

    def save(self, name: str, *arguments: str) -> str | None:
        """Write a command's output to a file. Gives the reason if it failed."""
        path = self._folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("wb") as output:
                done = subprocess.run(
                    [*self._command, *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.PIPE,
                    timeout=_CALL_SECONDS,
                )
            said = done.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2]
            problem = (said or f"exit code {done.returncode}") if done.returncode else None
        except subprocess.TimeoutExpired:
            problem = f"no answer in {_CALL_SECONDS} s"
        if problem or not path.stat().st_size:
            path.unlink()
        return problem and shortened(one_line(problem), 300)


def collect(namespaces: Sequence[str], context: str | None, since: float, folder: Path) -> Collection:
    collection = Collection(folder)
    for namespace in dict.fromkeys(namespaces):
        _collect(namespace, context, since, collection)
    return collection


def _collect(namespace: str, context: str | None, since: float, collection: Collection) -> None:
    if not _NAME.fullmatch(namespace):
        raise UsageError(f"{namespace!r} is not a namespace's name. `kubectl get namespaces` lists them.")
    folder = collection.folder / namespace
    kubectl = _Kubectl(namespace, context, folder)
    if problem := kubectl.save("pods.json", "get", "pods", "--output=json"):
        raise UsageError(
            f"kubectl cannot list the pods of {namespace}: {problem} Check --context and KUBECONFIG."
        )
    try:
        pods = list(Tree(json.loads((folder / "pods.json").read_bytes()))["items"])
    except (OSError, ValueError):
        raise UsageError(
            "`kubectl get pods --output=json` printed no JSON. Check which kubectl is on PATH."
        ) from None
    if not pods:
        collection.warnings.append(f"the namespace {namespace} has no pods; check its name and --context")
    calls: list[tuple[str, ...]] = [(f"{kind}.json", "get", kind, "--output=json") for kind in _KINDS.split()]
    logs = list(_log_calls(pods, since))
    if len(logs) > _MOST_CONTAINERS:
        collection.warnings.append(
            f"of {len(logs)} containers' logs, {_MOST_CONTAINERS} were read, the unhealthy first"
        )
    calls += logs[:_MOST_CONTAINERS]
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        problems = [
            (call, said)
            for call, said in zip(calls, pool.map(lambda call: kubectl.save(*call), calls), strict=True)
            if said
        ]
    for verb in ("get", "logs"):
        if failed := [(call[2], said) for call, said in problems if call[1] == verb]:
            what = ", ".join(name for name, _ in failed) if verb == "get" else counted(len(failed), "log")
            collection.warnings.append(f"kubectl could not read {what} in {namespace}: {failed[0][1]}")


def _log_calls(pods: list[Tree], since: float) -> Iterator[tuple[str, ...]]:
    def is_healthy(pod: Tree) -> bool:
        return all(
            each["ready"].value and not each["restartCount"].value
            for each in pod["status"]["containerStatuses"]
        )

    options = ["--prefix", "--timestamps", f"--tail={_MOST_LINES}", f"--limit-bytes={_MOST_LOG_BYTES}"]
    options += [f"--since-time={iso(since)}"] if math.isfinite(since) else []
    for pod in sorted(pods, key=is_healthy):
        name = pod["metadata"]["name"].text
        for each in (*pod["status"]["initContainerStatuses"], *pod["status"]["containerStatuses"]):
            container = each["name"].text
            if not (_NAME.fullmatch(name) and _NAME.fullmatch(container)):
                continue
            call = ("logs", name, f"--container={container}", *options)
            if "waiting" not in each["state"]:
                yield (f"logs/{name}/{container}.log", *call)
            if each["lastState"]:
                yield (f"logs/{name}/{container}.previous.log", *call, "--previous")
