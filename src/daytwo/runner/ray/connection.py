"""Joins a Ray cluster for the length of a run."""

import contextlib
import logging
import os
import socket
from collections.abc import Iterator
from urllib.parse import urlsplit

from daytwo.errors import UsageError

HOW = "Start one with `ray start --head`, and give its address as HOST:6379, ray://HOST:10001 or auto."


def _check_listening(address: str) -> None:
    """Ray itself would go on trying for minutes."""
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        if not (parts.hostname and parts.port):
            raise ValueError("it needs a host and a port")
        socket.create_connection((parts.hostname, parts.port), timeout=10).close()
    except (OSError, ValueError) as error:
        raise UsageError(f"there is no Ray cluster at {address} ({error}). {HOW}") from error


@contextlib.contextmanager
def connected(address: str) -> Iterator[None]:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
    except ImportError as error:
        raise UsageError("--ray needs Ray. In daytwo's checkout, run `pip install '.[ray]'`.") from error
    if ray.is_initialized():
        yield
        return
    if address != "auto":
        _check_listening(address)
    try:
        ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError, ValueError, ImportError) as error:
        raise UsageError(f"cannot join the Ray cluster at {address}: {error}\n{HOW}") from error
    try:
        yield
    finally:
        ray.shutdown()
