"""A folder that holds the real programs."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

COMPLETE = "builds.json"


@dataclass(frozen=True)
class Programs:
    prefix: Path

    def path(self, name: str) -> Path:
        return self.prefix / "bin" / name

    @cached_property
    def builds(self) -> dict[str, str]:
        """The exact build of each pinned package, and a digest of their libraries."""
        builds: dict[str, str] = json.loads((self.prefix / COMPLETE).read_text())
        return builds
