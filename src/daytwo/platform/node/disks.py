"""Places of a fixed size to write to. Each is a tmpfs, so a full one gives a real ENOSPC."""

import os
import shutil
from pathlib import Path

from daytwo.platform.host import kernel
from daytwo.platform.host.kernel import Mounting

LARGEST_MIB = 256
MOST_FILES = 4096


class Disks:
    def __init__(self, can_mount: bool) -> None:
        """Where nothing can be mounted they are plain folders, which never fill."""
        self._can_mount, self._sizes = can_mount, dict[Path, int]()

    def provide(self, folder: Path, size_bytes: float) -> Path:
        """Makes it, or changes its size."""
        size = max(1, min(int(size_bytes), LARGEST_MIB << 20))
        if self._sizes.get(folder, 0) < size:
            folder.mkdir(parents=True, exist_ok=True)
            if self._can_mount:
                flags = Mounting.INERT | (Mounting.AGAIN if folder in self._sizes else 0)
                kernel.mount("tmpfs", folder, "tmpfs", flags, f"size={size},nr_inodes={MOST_FILES},mode=755")
            self._sizes[folder] = size
        return folder

    def discard(self, under: Path) -> None:
        for folder in [each for each in self._sizes if each.is_relative_to(under)]:
            del self._sizes[folder]
            kernel.unmount(folder) if self._can_mount else shutil.rmtree(folder, ignore_errors=True)

    def usage(self, folder: Path) -> tuple[int, int]:
        """Its used and its total bytes."""
        if not self._can_mount:
            return 0, self._sizes[folder]
        counts = os.statvfs(folder)
        return (counts.f_blocks - counts.f_bfree) * counts.f_frsize, counts.f_blocks * counts.f_frsize

    def used_under(self, under: Path) -> int:
        return sum(self.usage(folder)[0] for folder in self._sizes if folder.is_relative_to(under))
