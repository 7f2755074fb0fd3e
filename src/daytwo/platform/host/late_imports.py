"""Lets a process import modules after it has lost sight of this machine's files."""

import importlib._bootstrap
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any

from daytwo.platform.host import kernel

_OWN_ROOT = 0x200
"""CLONE_FS: the thread no longer shares its root folder with the others."""


def keep_working(prepare: Callable[[], None]) -> None:
    """One thread stays behind with the old view, and every import runs on it. It calls `prepare` first."""
    machinery: Any = importlib._bootstrap
    load = machinery._find_and_load
    asked = SimpleQueue[tuple[Callable[[], object], Future[object]]]()

    def serve() -> None:
        while True:
            work, result = asked.get()
            try:
                result.set_result(work())
            except BaseException as error:
                result.set_exception(error)

    def there(work: Callable[[], object]) -> object:
        if threading.current_thread() is behind:
            return work()
        asked.put((work, result := Future[object]()))
        return result.result()

    behind = threading.Thread(target=serve, daemon=True)
    behind.start()
    there(lambda: kernel.unshare(_OWN_ROOT))
    there(prepare)
    machinery._find_and_load = lambda *arguments, **options: there(lambda: load(*arguments, **options))
