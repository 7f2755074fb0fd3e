"""Keeps a process to its one thread and its one program, whatever code it goes on to run."""

import ctypes
import errno
import os
import struct

from daytwo.platform.host import kernel
from daytwo.platform.host.kernel import Setting

_REFUSED = {
    "clone": (56, 220),
    "clone3": (435, 435),
    "fork": (57, None),
    "vfork": (58, None),
    "execve": (59, 221),
    "execveat": (322, 281),
    "unshare": (272, 97),
    "setns": (308, 268),
    "setrlimit": (160, 164),
    "prlimit64": (302, 261),
    "memfd_create": (319, 279),
    "shmget": (29, 194),
    "io_uring_setup": (425, 425),
}
"""With their numbers on x86-64 and on Arm. The last three would take memory or threads past every limit."""
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_ALLOW, _REFUSE = 0x7FFF0000, 0x50000 | errno.EPERM
_OTHER_ABI = 0x40000000
_FILTER_MODE = 2


def install() -> None:
    """Call it once the process has given up its capabilities."""
    column, architecture = _MACHINES[os.uname().machine]
    refusal = (_RETURN, 0, 0, _REFUSE)
    steps = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, architecture), refusal]
    steps += [(_LOAD, 0, 0, 0), (_IF_AT_LEAST, 0, 1, _OTHER_ABI), refusal]
    for number in filter(None, (numbers[column] for numbers in _REFUSED.values())):
        steps += [(_IF_EQUAL, 0, 1, number), refusal]
    steps.append((_RETURN, 0, 0, _ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = ctypes.create_string_buffer(struct.pack("HP", len(steps), ctypes.addressof(code)))
    kernel.prctl(Setting.SECCOMP, _FILTER_MODE, ctypes.addressof(program))
