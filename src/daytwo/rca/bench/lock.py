"""The lock on the held-out set: digests of its files, and of the analysis as it was when they were written.

`python -m daytwo.rca.bench.lock` locks the scenarios. With `--freeze` it also locks the analysis anew,
which is done once before a held-out set is written or refilled.
"""

import argparse
import hashlib
import json
import sys
from dataclasses import dataclass
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# These store and print a conclusion and have no part in reaching it.
_NOT_ANALYSIS = ("bench", "screen.py", "store.py", "schema.sql")


@dataclass(frozen=True)
class Lock:
    held_out: Path = _PACKAGE / "bench" / "scenarios" / "held_out"
    analysis: Path = _PACKAGE
    path: Path = _PACKAGE / "bench" / "scenarios" / "held_out.lock.json"

    def _now(self) -> dict[str, dict[str, str]]:
        analysis = {
            name: each for name, each in _digests(self.analysis).items() if not name.startswith(_NOT_ANALYSIS)
        }
        return {"held_out": _digests(self.held_out), "analysis": analysis}

    def changes(self, part: str) -> list[str]:
        """The files of `held_out` or `analysis` that were changed, added or removed since the lock."""
        locked = json.loads(self.path.read_text("utf-8"))[part] if self.path.exists() else {}
        now = self._now()[part]
        return sorted(name for name in locked.keys() | now.keys() if locked.get(name) != now.get(name))

    def write(self, freeze: bool = False) -> None:
        """The analysis stays as frozen, or the lock would hide that it changed after it saw the set."""
        content = self._now()
        if self.path.exists() and not freeze:
            content["analysis"] = json.loads(self.path.read_text("utf-8"))["analysis"]
        self.path.write_text(
            json.dumps({"format_version": 1, **content}, indent=2) + "\n", "utf-8", newline="\n"
        )


def _digests(folder: Path) -> dict[str, str]:
    # A checkout on Windows may have other line ends.
    return {
        path.relative_to(folder).as_posix(): hashlib.sha256(
            path.read_bytes().replace(b"\r\n", b"\n")
        ).hexdigest()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--freeze", action="store_true", help="lock the analysis too, as it is now")
    freeze, lock = parser.parse_args().freeze, Lock()
    if not any(lock.held_out.glob("*/scenario.yaml")):
        sys.exit(f"There are no scenarios in {lock.held_out} to lock.")
    lock.write(freeze)
    print(f"Wrote {lock.path}")
