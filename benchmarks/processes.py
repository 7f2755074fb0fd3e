"""Reads from /proc what a family of processes costs, by program."""

import contextlib
import os
import resource
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest import mock

from daytwo.platform.host import scratch

TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")
REAL_PROGRAMS = ("kube-", "etcd", "postgres", "prometheus", "minio", "jaeger", "valkey", "coredns", "nginx")


def read(path):
    try:
        return Path(path).read_text(errors="replace")
    except OSError:
        return ""


def children(pid):
    try:
        tasks = os.listdir(f"/proc/{pid}/task")
    except OSError:
        return []
    return [int(child) for task in tasks for child in read(f"/proc/{pid}/task/{task}/children").split()]


def family(pid):
    return [each for child in children(pid) for each in (child, *family(child))]


def status(pid):
    """The fields of its `stat`, from the third. There are none if it is gone."""
    return read(f"/proc/{pid}/stat").rpartition(")")[2].split()


def seconds(pid):
    """Its own processor time, and that of the children that it has waited for."""
    ticks = [*map(int, status(pid)[11:15])]
    return sum(ticks[:2]) / TICKS_A_SECOND, sum(ticks[2:]) / TICKS_A_SECOND


def program(pid):
    command = read(f"/proc/{pid}/cmdline")
    name = os.path.basename(command.replace("\0", " ").partition(" ")[0]).rstrip(":")
    if name.startswith(REAL_PROGRAMS):
        return name
    if "daytwo.runner.stage" in command or "daytwo.gateway" in command:
        return "the stage"
    if "daytwo.candidates" in command or "warden" in command or name == "bwrap":
        return "the candidate"
    if name in ("", "git"):
        return "short commands"
    return "the runner" if name.startswith("python") and "serve_clean" not in command else "pods"


def kilobytes(pid, field):
    rows = (row.split() for row in read(f"/proc/{pid}/smaps_rollup").splitlines())
    return sum(int(row[1]) for row in rows if row[0] == f"{field}:")


def memory(pids, place):
    """Bytes: each process's share of its pages, and the scratch files."""
    used = Counter()
    for pid in pids:
        used[program(pid)] += kilobytes(pid, "Pss") << 10
    for folder, _, names in os.walk(place):
        for name in names:
            with contextlib.suppress(OSError):
                used["scratch files"] += os.lstat(os.path.join(folder, name)).st_blocks * 512
    return +used


def seconds_by_program(command):
    """The total is exact. What a process spent after the last look at it counts as `short commands`."""
    before, seen = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]), {}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            for pid in (process.pid, *family(process.pid)):
                name, (own, waited_for) = program(pid), seconds(pid)
                if name == "postgres":  # Most sessions end between two looks, so their parent tells.
                    own = 0 if "postgres:" in read(f"/proc/{pid}/cmdline") else own + waited_for
                if name != "short commands" and own:
                    seen[pid] = name, own
            time.sleep(0.2)
    if process.returncode not in (0, 1):
        raise SystemExit(f"{' '.join(command)} exited with {process.returncode}")
    used = Counter()
    for name, own in seen.values():
        used[name] += own
    used["short commands"] = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before - used.total()
    return used


@contextlib.contextmanager
def own_scratch():
    """A scratch folder that no other run on this machine uses."""
    with (
        tempfile.TemporaryDirectory(dir=scratch.choose()) as place,
        mock.patch.dict(os.environ, {scratch.VARIABLE: place}),
    ):
        yield Path(place)
