"""What this machine offers a run: its programs, whether it can seal, and how many worlds it can hold."""

import contextlib
import math
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from daytwo.errors import UsageError
from daytwo.incidents.generator import levels
from daytwo.incidents.generator.ids import level_of
from daytwo.platform.host import isolation, scratch
from daytwo.platform.programs import installation
from daytwo.platform.programs.prefix import Programs
from daytwo.runner.sandbox import bubblewrap

WORLD_BYTES = 1200 << 20
COMPANY_BYTES, COMPANY_SERVICES = 1800 << 20, 25
SERVICE_BYTES = 25 << 20
"""For each service beyond those."""


@dataclass(frozen=True)
class Machine:
    programs: Programs
    namespaces: bool
    """Whether each world gets namespaces of its own."""
    unsealed_because: str | None

    @classmethod
    def prepare(cls, *, progress: bool = False, seal: bool = True) -> "Machine":
        """Fetches the programs on first use, and clears what killed runs left behind."""
        scratch.sweep()
        scratch.choose()
        installed = installation.ensure(progress)
        reason = bubblewrap.refusal(installed) if seal else "--no-sandbox was given."
        return cls(installed, isolation.refusal() is None, reason)

    @classmethod
    async def prepare_in_task(cls, *, progress: bool, seal: bool) -> "Machine":
        """The same, but the download ends when the task is cancelled."""
        scratch.sweep()
        scratch.choose()
        await installation.ensure_in_task(progress)
        return cls.prepare(seal=seal)


def _control_group(name: str) -> list[str]:
    with contextlib.suppress(OSError):
        return Path("/sys/fs/cgroup", name).read_text().split()
    return []


def cores() -> int:
    """The cores that this process may use, a container's quota included."""
    count = len(os.sched_getaffinity(0))
    match _control_group("cpu.max") or _control_group("cpu/cpu.cfs_quota_us") + _control_group(
        "cpu/cpu.cfs_period_us"
    ):
        case [quota, period] if quota.isdigit():
            return max(1, min(count, math.ceil(int(quota) / int(period))))
    return count


def _memory(field: str) -> int:
    fields = Path("/proc/meminfo").read_text().split()
    available = int(fields[fields.index(field) + 1]) << 10
    limits = _control_group("memory.max") + _control_group("memory/memory.limit_in_bytes")
    return min([available, *(int(limit) for limit in limits if limit.isdigit())])


def free_memory() -> int:
    return _memory("MemAvailable:")


def whole_memory() -> int:
    return _memory("MemTotal:")


def _level_bytes(level: int) -> int:
    return COMPANY_BYTES + SERVICE_BYTES * max(0, levels.difficulty(level).services[1] - COMPANY_SERVICES)


def highest_level(wanted: int) -> int:
    """The highest, up to `wanted`, that this machine's memory could hold. Only a shift is ever refused."""
    memory, shifts = whole_memory(), range(wanted, levels.FIRST_SHIFT - 1, -1)
    return next(
        (level for level in shifts if _level_bytes(level) <= memory), min(wanted, levels.FIRST_SHIFT - 1)
    )


def check_room(episodes: Iterable[str]) -> None:
    wanted = max(filter(None, map(level_of, episodes)), default=1)
    if (most := highest_level(wanted)) < wanted:
        raise UsageError(
            f"a world of level {wanted} needs {_level_bytes(wanted) / 1e9:.1f} GB of memory, and this "
            f"machine has {whole_memory() / 1e9:.1f} GB. Use --level {most} or lower, or a larger machine."
        )


def world_bytes(episodes: Iterable[str]) -> int:
    """What to set aside for each world of a run."""
    return max(map(_level_bytes, filter(None, map(level_of, episodes))), default=WORLD_BYTES)


def room_for_worlds(each: int = WORLD_BYTES) -> int:
    return max(1, free_memory() // each)


def default_jobs(each: int = WORLD_BYTES) -> int:
    """One candidate a core, while memory also holds the world that is staged to follow each."""
    return max(1, min(cores(), room_for_worlds(each) // 2))
