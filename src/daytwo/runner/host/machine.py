"""What this machine offers a run: its programs, whether it can seal, and how many worlds it can hold."""

import contextlib
import math
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from daytwo.incidents.generator.ids import is_generated
from daytwo.platform.host import isolation, scratch
from daytwo.platform.programs import installation
from daytwo.platform.programs.prefix import Programs
from daytwo.runner.sandbox import bubblewrap

WORLD_BYTES = 1200 << 20
COMPANY_BYTES = 1800 << 20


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


def free_memory() -> int:
    fields = Path("/proc/meminfo").read_text().split()
    available = int(fields[fields.index("MemAvailable:") + 1]) << 10
    limits = _control_group("memory.max") + _control_group("memory/memory.limit_in_bytes")
    return min([available, *(int(limit) for limit in limits if limit.isdigit())])


def world_bytes(episodes: Iterable[str]) -> int:
    """What to set aside for each world of a run."""
    return COMPANY_BYTES if any(map(is_generated, episodes)) else WORLD_BYTES


def room_for_worlds(each: int = WORLD_BYTES) -> int:
    return max(1, free_memory() // each)


def default_jobs(each: int = WORLD_BYTES) -> int:
    """One candidate a core, while memory also holds the world that is staged to follow each."""
    return max(1, min(cores(), room_for_worlds(each) // 2))
