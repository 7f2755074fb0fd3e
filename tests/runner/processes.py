"""Finds what a run has left alive, by a mark that the test put in its command line."""

import contextlib
import time
from pathlib import Path


def running_with(mark):
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if mark.encode() in file.read_bytes():
                found.append(int(file.parent.name))
    return found


def descendants(pid):
    children = []
    with contextlib.suppress(OSError):  # The process may end at any moment, and so may each thread.
        for file in Path(f"/proc/{pid}/task").glob("*/children"):
            with contextlib.suppress(OSError):
                children += map(int, file.read_text().split())
    return [each for child in children for each in (child, *descendants(child))]


def own_processes(root, word):
    found = []
    for pid in descendants(root):
        with contextlib.suppress(OSError):
            if word.encode() in Path(f"/proc/{pid}/cmdline").read_bytes():
                found.append(pid)
    return found


def alive(pids):
    return [pid for pid in pids if _state(pid) not in ("Z", "X")]


def _state(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return "X"


def until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {condition.__code__}"
        time.sleep(0.05)
    return result
