"""The checks of `daytwo doctor`. Each says what it found and, where that is not good, the fix."""

import os
import platform
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from daytwo import __version__
from daytwo.errors import UsageError
from daytwo.platform.host import isolation, scratch
from daytwo.platform.programs import installation
from daytwo.platform.programs.catalogue import SPECS
from daytwo.platform.programs.prefix import Programs
from daytwo.runner.host import machine, signing
from daytwo.runner.sandbox import bubblewrap

CACHE_BYTES = 1500 << 20


@dataclass(frozen=True)
class Check:
    standing: Literal["ok", "note", "fail"]
    subject: str
    finding: str


def _gigabytes(size: int) -> str:
    return f"{size / 2**30:.1f} GB"


def _capacity() -> Check:
    memory = machine.free_memory()
    if memory < machine.WORLD_BYTES:
        return Check("fail", "capacity", f"{_gigabytes(memory)} of memory is free; a world needs 1.2 GB.")
    found = f"{machine.cores()} cores and {_gigabytes(memory)} free, so --jobs is {machine.default_jobs()}"
    return Check("ok", "capacity", found)


def _scratch() -> Check:
    try:
        with scratch.claim() as place:
            return Check("ok", "scratch", f"{place.parent}, {_gigabytes(shutil.disk_usage(place).free)} free")
    except (UsageError, OSError) as error:
        return Check("fail", "scratch", str(error))


def _room_to_fetch() -> Check:
    if reason := installation.refusal():
        return Check("fail", "programs", reason)
    cache = installation.cache_dir()
    nearest = next(place for place in (cache, *cache.parents) if os.path.exists(place))
    if not os.access(nearest, os.W_OK) or shutil.disk_usage(nearest).free < CACHE_BYTES:
        fix = "Set DAYTWO_CACHE_DIR to a folder that you can write, with 1.5 GB free."
        return Check("fail", "programs", f"they cannot be fetched into {cache}. {fix}")
    return Check("note", "programs", f"not fetched yet. The first run, or --fetch, puts them in {cache}.")


def _that_do_not_start(installed: Programs) -> Iterator[str]:
    for name, spec in SPECS.items():
        try:
            subprocess.run(
                [installed.path(name), *spec.asks_version],
                env={"HOME": "/", "MINIO_UPDATE": "off"},
                capture_output=True,
                timeout=60,
                check=True,
            )
        except (OSError, subprocess.SubprocessError):
            yield name


def _programs(installed: Programs) -> Check:
    if broken := list(_that_do_not_start(installed)):
        fix = "Run `daytwo doctor --clear-cache`, and keep the cache off a noexec mount."
        return Check("fail", "programs", f"{', '.join(broken)} will not start from {installed.prefix}. {fix}")
    builds = ", ".join(f"{name} {build.partition('=')[0]}" for name, build in installed.builds.items())
    return Check("ok", "programs", f"in {installed.prefix}: {builds}")


def _sealing(installed: Programs | None) -> Check:
    if reason := bubblewrap.refusal(installed) if installed else isolation.refusal():
        return Check("note", "sealing", f"runs will say `sealed: false`: {reason.rstrip('.')}.")
    return Check("ok", "sealing", "namespaces and the sandbox work" if installed else "namespaces work")


def _key() -> Check:
    try:
        note = signing.key_note()
    except UsageError as error:
        return Check("fail", "signing key", str(error))
    return Check("note" if note else "ok", "signing key", note or str(signing.key_path()))


def examine() -> list[Check]:
    installed = installation.installed()
    system = f"{__version__} on Python {platform.python_version()}, {platform.platform()}"
    return [
        Check("ok", "daytwo", system),
        _capacity(),
        _scratch(),
        _programs(installed) if installed else _room_to_fetch(),
        _sealing(installed),
        _key(),
    ]
