"""Runs a suite on a two-node Ray cluster and kills one node in mid-run: `ray_scenario.py OUT [OPTIONS]`.

Ray looks for cloud metadata and listens on every interface, so all of it lives in namespaces of its own,
with loopback alone. They also end every process of the cluster when this one ends.
"""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

from daytwo.platform.host import isolation
from tests.runner.commands import DAYTWO, begun
from tests.runner.processes import descendants, until

HEAD, SECOND = "127.0.0.2", "127.0.0.3"
ADDRESS = f"{HEAD}:6379"
RAY = [sys.executable, "-m", "ray.scripts.scripts"]
NODE = "start --block --disable-usage-stats --num-cpus=1 --object-store-memory=100000000 --memory=3000000000"


def start_node(*options):
    command = [*RAY, *NODE.split(), *options]
    node = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
    assert any("--block" in line for line in node.stdout), "the node did not start"
    return node


def main(out, *options):
    os.environ.update(RAY_USAGE_STATS_ENABLED="0", PYTHONUNBUFFERED="1")
    os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=os.urandom(32).hex())
    start_node("--head", f"--node-ip-address={HEAD}", "--include-dashboard=false")
    second = start_node(f"--address={ADDRESS}", f"--node-ip-address={SECOND}")
    run = subprocess.Popen([*DAYTWO, "run", "--ray", ADDRESS, "--out", out, *options])
    until(lambda: len(begun(Path(out))) >= 2 or run.poll() is not None, 600)
    for pid in [second.pid, *descendants(second.pid)]:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    return run.wait()


if __name__ == "__main__":
    isolation.enter(namespaces=True)
    os._exit(main(*sys.argv[1:]))
