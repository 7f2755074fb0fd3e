"""The system calls that namespaces need and Python lacks. Each raises OSError."""

import contextlib
import ctypes
import os
from collections.abc import Iterable, Iterator
from enum import IntEnum, IntFlag

StrPath = str | os.PathLike[str]
_libc = ctypes.CDLL(None, use_errno=True)


class Namespace(IntFlag):
    """Named as in /proc/PID/ns."""

    MNT = 0x20000
    UTS = 0x4000000
    IPC = 0x8000000
    USER = 0x10000000
    PID = 0x20000000
    NET = 0x40000000


class Mounting(IntFlag):
    READ_ONLY = 1
    NO_SETUID = 2
    NO_DEVICES = 4
    NO_PROGRAMS = 8
    AGAIN = 32
    BIND = 4096
    INERT = NO_SETUID | NO_DEVICES | NO_PROGRAMS


class Capability(IntEnum):
    NET_BIND_SERVICE = 10
    SYS_CHROOT = 18
    SYS_PTRACE = 19
    SYS_ADMIN = 21


class Setting(IntEnum):
    PARENT_DEATH_SIGNAL = 1
    NAME = 15
    SECCOMP = 22
    CHILD_SUBREAPER = 36
    NO_NEW_PRIVILEGES = 38
    AMBIENT = 47


_AMBIENT_RAISE, _AMBIENT_CLEAR = 2, 4
_CAPABILITIES_V3 = 0x20080522
_DETACH = 2


def _call(name: str, *arguments: object) -> None:
    if getattr(_libc, name)(*arguments) != 0:
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def prctl(setting: Setting, first: int | bytes, second: int = 0) -> None:
    numbers = (each if isinstance(each, bytes) else ctypes.c_ulong(each) for each in (first, second, 0, 0))
    _call("prctl", int(setting), *numbers)


def unshare(kinds: int) -> None:
    _call("unshare", int(kinds))


def join(namespace: int) -> None:
    _call("setns", namespace, 0)


@contextlib.contextmanager
def returning_to(kind: Namespace) -> Iterator[None]:
    """Afterwards this thread is in the namespace of that kind that it was in before."""
    home = os.open(f"/proc/thread-self/ns/{str(kind.name).lower()}", os.O_RDONLY)
    try:
        yield
    finally:
        join(home)
        os.close(home)


def set_hostname(name: str) -> None:
    _call("sethostname", name.encode(), ctypes.c_size_t(len(name.encode())))


def mount(source: StrPath, target: StrPath, kind: str, flags: int, options: str = "") -> None:
    texts = map(os.fsencode, (source, target, kind))
    _call("mount", *texts, ctypes.c_ulong(flags), options.encode() or None)


def restrict(target: StrPath, flags: int) -> None:
    """Adds to a mount's flags. Those that it has are named again, since they may be locked."""
    held = os.statvfs(target).f_flag & (Mounting.INERT | Mounting.READ_ONLY)
    mount("", target, "", Mounting.AGAIN | Mounting.BIND | held | flags)


def unmount(target: StrPath) -> None:
    _call("umount2", os.fsencode(target), _DETACH)


def make_root(folder: StrPath) -> None:
    """Nothing else stays mounted in this namespace."""
    os.chdir(folder)
    _call("pivot_root", b".", b".")
    unmount(".")
    os.chdir("/")


def _set_capabilities(usable: int, held: int, inherited: int) -> None:
    header = (ctypes.c_uint32 * 2)(_CAPABILITIES_V3, 0)
    _call("capset", header, (ctypes.c_uint32 * 6)(usable, held, inherited))


def give_up_capabilities(but: Iterable[Capability] = ()) -> None:
    """For this thread, and for good. Those that it still holds cannot be used."""
    prctl(Setting.NO_NEW_PRIVILEGES, 1)
    prctl(Setting.AMBIENT, _AMBIENT_CLEAR)
    _set_capabilities(0, sum(1 << each for each in but), 0)


def keep_across_exec(*capabilities: Capability) -> None:
    bits = sum(1 << each for each in capabilities)
    _set_capabilities(bits, bits, bits)
    for each in capabilities:
        prctl(Setting.AMBIENT, _AMBIENT_RAISE, each)


def use_plain_name_lookup() -> None:
    """/etc/hosts and then DNS, whatever this machine's nsswitch.conf had asked for."""
    _call("__nss_configure_lookup", b"hosts", b"files dns")
