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
from daytwo.runner import machine, signing
from daytwo.runner.sandbox import bubblewrap
from daytwo.world import isolation, programs, scratch

CACHE_BYTES = 1500 << 20
VERSION_COMMANDS = (
    "etcd --version",
    "kube-apiserver --version",
    "kube-controller-manager --version",
    "kube-scheduler --version",
    "kubectl version --client",
    "postgres --version",
    "valkey-server --version",
    "minio --version",
    "prometheus --version",
    "jaeger-all-in-one version",
    "git --version",
)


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
    cache = programs.cache_dir()
    nearest = next(place for place in (cache, *cache.parents) if os.path.exists(place))
    if not os.access(nearest, os.W_OK) or shutil.disk_usage(nearest).free < CACHE_BYTES:
        fix = "Set DAYTWO_CACHE_DIR to a folder that you can write, with 1.5 GB free."
        return Check("fail", "programs", f"they cannot be fetched into {cache}. {fix}")
    return Check("note", "programs", f"not fetched yet. The first run, or --fetch, puts them in {cache}.")


def _that_do_not_start(installed: programs.Programs) -> Iterator[str]:
    for name, *arguments in map(str.split, VERSION_COMMANDS):
        try:
            subprocess.run(
                [installed.path(name), *arguments],
                env={"HOME": "/", "MINIO_UPDATE": "off", "ETCD_UNSUPPORTED_ARCH": "arm64"},
                capture_output=True,
                timeout=60,
                check=True,
            )
        except (OSError, subprocess.SubprocessError):
            yield name


def _programs(installed: programs.Programs) -> Check:
    if broken := list(_that_do_not_start(installed)):
        fix = "Run `daytwo doctor --clear-cache`, and keep the cache off a noexec mount."
        return Check("fail", "programs", f"{', '.join(broken)} will not start from {installed.prefix}. {fix}")
    builds = ", ".join(f"{name} {build.partition('=')[0]}" for name, build in installed.builds.items())
    return Check("ok", "programs", f"in {installed.prefix}: {builds}")


def _sealing(installed: programs.Programs | None) -> Check:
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
    installed = programs.installed()
    system = f"{__version__} on Python {platform.python_version()}, {platform.platform()}"
    return [
        Check("ok", "daytwo", system),
        _capacity(),
        _scratch(),
        _programs(installed) if installed else _room_to_fetch(),
        _sealing(installed),
        _key(),
    ]
