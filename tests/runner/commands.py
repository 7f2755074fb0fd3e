"""Runs the real command line, as a user would."""

import contextlib
import socket
import subprocess
import sys
from pathlib import Path

from daytwo.record import folder as files

DAYTWO = [sys.executable, "-m", "daytwo"]
EXAMPLES = Path(__file__).parents[2] / "examples"


def daytwo(*words, **options):
    return subprocess.run([*DAYTWO, *map(str, words)], capture_output=True, text=True, timeout=900, **options)


@contextlib.contextmanager
def started(*command, **options):
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def free_port():
    """The next one is free too."""
    while True:
        with socket.create_server(("127.0.0.1", 0)) as first, contextlib.suppress(OSError, OverflowError):
            port = first.getsockname()[1]
            socket.create_server(("127.0.0.1", port + 1)).close()
            return port


def bodies(folder, kind):
    return [entry.body for entry in files.read_ledger(folder / files.LEDGER)[0] if entry.body.kind == kind]


def begun(run):
    """The folders of the episodes whose candidate has been let in."""
    return [folder for folder in files.episode_folders(run) if bodies(folder, "begin")]
