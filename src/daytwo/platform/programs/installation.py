"""Fetches the real programs from conda-forge on first use, and finds them afterwards."""

import hashlib
import json
import os
import platform
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from daytwo.errors import UsageError
from daytwo.platform.programs import toolbox
from daytwo.platform.programs.catalogue import PINS
from daytwo.platform.programs.prefix import COMPLETE, Programs

UNUSED = {"kubernetes-node"}
"""A dependency of the server's package. The node agent takes the kubelet's place."""


def cache_dir() -> Path:
    if chosen := os.environ.get("DAYTWO_CACHE_DIR"):
        return Path(chosen).absolute()
    if xdg := os.environ.get("XDG_CACHE_HOME"):
        return Path(xdg) / "daytwo"
    # Postgres refuses to run as root, and the user that it drops to cannot enter root's home.
    if sys.platform == "linux" and os.geteuid() == 0 and os.access("/var/cache", os.W_OK):
        return Path("/var/cache/daytwo")
    return Path.home() / ".cache" / "daytwo"


def _prefix() -> Path:
    return cache_dir() / f"programs-{hashlib.sha256(repr((PINS, toolbox.LAYOUT)).encode()).hexdigest()[:8]}"


def installed() -> Programs | None:
    return Programs(_prefix()) if (_prefix() / COMPLETE).exists() else None


@contextmanager
def _locked() -> Iterator[None]:
    import fcntl

    try:
        cache_dir().mkdir(parents=True, exist_ok=True)
        lock = (cache_dir() / "lock").open("w")
    except OSError as error:
        raise UsageError(
            f"cannot write the cache at {cache_dir()}: {error.strerror}. "
            "Set DAYTWO_CACHE_DIR to a folder with 1.5 GB free."
        ) from error
    with lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def ensure(progress: bool = True) -> Programs:
    if sys.platform != "linux":
        raise UsageError(
            f"live incidents need Linux, and this is {platform.system()}. "
            "Run daytwo in a container (docs/install.md has the recipe). "
            "`daytwo rca` and `daytwo view` work here."
        )
    if not installed():
        with _locked():
            if not installed():
                _fetch(_prefix(), progress)
    return Programs(_prefix())


def clear() -> None:
    with _locked():
        for folder in [*cache_dir().glob("programs-*"), cache_dir() / "downloads"]:
            (folder / COMPLETE).unlink(missing_ok=True)
            shutil.rmtree(folder, ignore_errors=True)


def _fetch(prefix: Path, progress: bool) -> None:
    """An interrupted install starts clean, from the packages that had arrived whole."""
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    import rattler

    downloads = cache_dir() / "downloads"

    async def install() -> dict[str, str]:
        records = await rattler.solve(
            ["conda-forge"],
            PINS,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        needed = [record for record in records if record.name.normalized not in UNUSED]
        await rattler.install(
            needed,
            prefix,
            cache_dir=downloads / "packages",
            execute_link_scripts=False,
            show_progress=progress,
        )
        pinned = {pin.split()[0] for pin in PINS}
        return {r.name.normalized: f"{r.version}={r.build}" for r in needed if r.name.normalized in pinned}

    if progress:
        print(f"Fetching Kubernetes and the stores into {cache_dir()} (once, about 300 MB).", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)
    # On a thread of its own, since the caller may be inside an event loop.
    pool = ThreadPoolExecutor(1)
    try:
        builds = pool.submit(asyncio.run, install()).result()
    except Exception as error:
        raise UsageError(
            f"cannot fetch the programs from conda-forge: {error}\n"
            "Check the network and the disk, then run the command again; what has arrived is kept."
        ) from error
    finally:
        pool.shutdown(wait=False)
    try:
        toolbox.assemble(prefix)
    except (OSError, KeyError) as error:
        raise UsageError(
            f"cannot lay out the pods' tools in {prefix}: {error!r}. They need `ldd`, the GNU C library and "
            "room on the disk."
        ) from error
    draft = prefix / f"{COMPLETE}.draft"
    draft.write_text(json.dumps(builds, indent=1, sort_keys=True))
    draft.replace(prefix / COMPLETE)
    shutil.rmtree(downloads, ignore_errors=True)
