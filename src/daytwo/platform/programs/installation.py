"""Fetches the real programs from conda-forge on first use, and finds them afterwards."""

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from daytwo.errors import UsageError
from daytwo.platform.programs import lock, toolbox
from daytwo.platform.programs.prefix import COMPLETE, Programs

ELSEWHERE = "`daytwo rca` and `daytwo view` work here."


def cache_dir() -> Path:
    if chosen := os.environ.get("DAYTWO_CACHE_DIR"):
        return Path(chosen).absolute()
    if xdg := os.environ.get("XDG_CACHE_HOME"):
        return Path(xdg) / "daytwo"
    # Postgres refuses to run as root, and the user that it drops to cannot enter root's home.
    if sys.platform == "linux" and os.geteuid() == 0 and os.access("/var/cache", os.W_OK):
        return Path("/var/cache/daytwo")
    return Path.home() / ".cache" / "daytwo"


def prefix() -> Path:
    """Each lock has a folder of its own, so that releases share a cache without touching each other's."""
    return cache_dir() / f"programs-{lock.digest(lock.packages())}-{toolbox.LAYOUT}"


def installed() -> Programs | None:
    folder = prefix()
    return Programs(folder) if os.path.exists(folder / COMPLETE) else None


@contextmanager
def locked() -> Iterator[None]:
    import fcntl

    try:
        cache_dir().mkdir(parents=True, exist_ok=True)
        held = (cache_dir() / "lock").open("w")
    except OSError as error:
        raise UsageError(
            f"cannot write the cache at {cache_dir()}: {error.strerror}. "
            "Set DAYTWO_CACHE_DIR to a folder with 1.5 GB free."
        ) from error
    with held:
        fcntl.flock(held, fcntl.LOCK_EX)
        yield


def refusal() -> str | None:
    """Why the programs cannot run on this kind of machine, with the fix."""
    if sys.platform != "linux":
        return (
            f"live incidents need Linux, and this is {platform.system()}. "
            f"Run daytwo in a container (docs/install.md has the recipe). {ELSEWHERE}"
        )
    if platform.machine() != "x86_64":
        return (
            f"live incidents need x86-64, and this is {platform.machine()}, for which conda-forge has no "
            "etcd, Prometheus or Jaeger. Use another machine, or a container with --platform=linux/amd64 "
            f"(docs/install.md). {ELSEWHERE}"
        )
    if platform.libc_ver()[0] != "glibc":
        return f"the programs need the GNU C library, which Alpine lacks. Use Debian, for one. {ELSEWHERE}"
    return None


@contextmanager
def _downloading(progress: bool) -> Iterator["subprocess.Popen[str]"]:
    """Leaving early, as on Ctrl-C, ends the download at once."""
    if reason := refusal():
        raise UsageError(reason)
    if progress:
        print(f"Fetching Kubernetes and the stores into {cache_dir()} (once, about 300 MB).", file=sys.stderr)
    script = (
        f"import sys; sys.path[:] = {list(map(str, sys.path))!r}; "
        f"from daytwo.platform.programs import download; download.main({progress})"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def _outcome(process: "subprocess.Popen[str]") -> Programs:
    said = process.communicate()[0].strip()
    if process.returncode:
        raise UsageError(said or f"the download ended with status {process.returncode}. Try it again.")
    return Programs(prefix())


def ensure(progress: bool = True) -> Programs:
    if found := installed():
        return found
    with _downloading(progress) as process:
        return _outcome(process)


async def ensure_in_task(progress: bool) -> Programs:
    """In an event loop, Ctrl-C cancels a task and interrupts no blocking call."""
    import asyncio

    if found := installed():
        return found
    with _downloading(progress) as process:
        return await asyncio.to_thread(_outcome, process)


def clear() -> None:
    with locked():
        for folder in [*cache_dir().glob("programs-*"), cache_dir() / "downloads"]:
            (folder / COMPLETE).unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)
