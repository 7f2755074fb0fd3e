"""Runs an agent's command with a time limit, and bounds what it is shown."""

import contextlib
import os
import signal
import subprocess
import tempfile
from collections.abc import Sequence

MAX_CHARACTERS = 40_000
_MAX_READ = 8 * 2**20


def bounded(text: str) -> str:
    """Both ends are kept: a log's onset is at the top, and the present at the bottom."""
    if len(text) <= MAX_CHARACTERS:
        return text
    half = MAX_CHARACTERS // 2
    return f"{text[:half]}\n[{len(text) - MAX_CHARACTERS} characters left out]\n{text[-half:]}"


def run(command: Sequence[str], *, timeout: float = 30, given: str = "") -> tuple[int, str]:
    """The exit code, and the output. Standard error follows standard output."""
    # Files, not pipes: a child left in the background would hold a pipe open.
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=output, stderr=errors, process_group=0
        )
        note = ""
        try:
            process.communicate(given.encode(errors="replace"), timeout)
        except subprocess.TimeoutExpired:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            note = f"\nError: the command was stopped after {timeout:g} seconds."
        code = process.wait()
        output.seek(0)
        errors.seek(0)
        return code, (output.read(_MAX_READ) + errors.read(_MAX_READ)).decode(errors="replace") + note
