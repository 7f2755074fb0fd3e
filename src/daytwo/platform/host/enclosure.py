"""Shuts a forked process in a container: its own hostname and files, and no capability that it can use."""

import contextlib
import ctypes
import os
import resource
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from daytwo.platform.host import kernel, late_imports
from daytwo.platform.host.kernel import Capability, Mounting, Namespace, Setting

MOST_BYTES = 2 << 30
"""A memory limit acts only on ticks. This one guards the machine in between."""
_PRIVATE_IN_PROC = ("cmdline", "kcore", "keys", "key-users", "kmsg", "timer_list")
_ARGUMENTS_FIELD = 45
"""Of /proc/self/stat, after the name: where the command line starts in memory. The next is its end."""


@dataclass(frozen=True)
class Mount:
    source: Path
    target: str
    flags: int = Mounting.READ_ONLY | Mounting.INERT


@dataclass(frozen=True)
class Enclosure:
    network: str
    """The path of its pod's network namespace."""
    hostname: str
    root: Path
    mounts: tuple[Mount, ...]
    is_read_only: bool = False
    title: str = ""
    """For a process that stays a fork: what `ps` shows in place of its command line."""
    may_import: bool = True
    """Whether such a process can still import from this machine's files."""


def enter(enclosure: Enclosure) -> None:
    """Call it as the only thread of a process that is the first of its PID namespace."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError):  # It has a lower limit already.
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    kernel.unshare(Namespace.UTS | Namespace.IPC)
    kernel.set_hostname(enclosure.hostname)
    # The kernel lets a process be inspected only by one that holds all its capabilities. Commands hold none.
    held = [Capability.NET_BIND_SERVICE]
    if enclosure.title:
        _retitle(enclosure.title)
        if enclosure.may_import:
            late_imports.keep_working(lambda: kernel.give_up_capabilities(but=held))
        kernel.use_plain_name_lookup()
    kernel.unshare(Namespace.MNT)
    _mount_files(enclosure)
    kernel.make_root(enclosure.root)
    kernel.give_up_capabilities(but=held)


def _retitle(title: str) -> None:
    fields = Path("/proc/self/stat").read_text().rpartition(")")[2].split()
    start, end = map(int, fields[_ARGUMENTS_FIELD : _ARGUMENTS_FIELD + 2])
    ctypes.memmove(start, title.encode()[: end - start - 1].ljust(end - start, b"\0"), end - start)
    kernel.prctl(Setting.NAME, os.path.basename(title).encode())


def _mount_files(enclosure: Enclosure) -> None:
    root = enclosure.root.resolve()
    kernel.mount(root, root, "", Mounting.BIND)
    placed = list(_placed(root, enclosure.mounts))
    # Only now, since a mount inside another needs its mount point made there.
    for target, flags in dict(placed).items():
        kernel.restrict(target, flags)
    # The world's user may be this machine's root, who owns the kernel's settings.
    kernel.mount("proc", root / "proc", "proc", Mounting.INERT | Mounting.READ_ONLY)
    for name in _PRIVATE_IN_PROC:
        if (root / "proc" / name).exists():
            kernel.mount(root / "dev/null", root / "proc" / name, "", Mounting.BIND)
    # Through /proc, a planted link could lead the process to its own memory. Commands lift this cover.
    kernel.mount("tmpfs", root / "proc", "tmpfs", Mounting.INERT | Mounting.READ_ONLY)
    if enclosure.is_read_only:
        kernel.restrict(root, Mounting.READ_ONLY)


def _placed(root: Path, mounts: tuple[Mount, ...]) -> Iterator[tuple[Path, int]]:
    for mount in mounts:
        target = Path(os.path.realpath(root / mount.target.lstrip("/")))
        if root not in target.parents:
            raise OSError(f'error mounting to rootfs at "{mount.target}": it is not inside the container')
        try:
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                target.mkdir() if mount.source.is_dir() else target.touch()
            kernel.mount(mount.source, target, "", Mounting.BIND)
        except OSError as error:
            raise OSError(f'error mounting to rootfs at "{mount.target}": {error.strerror}') from None
        yield target, mount.flags
