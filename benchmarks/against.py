"""Plays the same reference episodes with this checkout and with an earlier commit, in turns."""

import argparse
import compileall
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
EPISODES = (
    "bad-deploy/leaking-release",
    "queue-backlog/poison-message",
    "gpu-false-positive/one-bad-node",
    "partial-outage/region-down",
    "broken-invariant/small-overcharge",
    "stale-event/replayed-event",
)


def played(source: Path, episode: str) -> tuple[float, float]:
    """The whole command's seconds, by the wall and of the processor."""
    with tempfile.TemporaryDirectory() as place:
        command = [sys.executable, "-m", "daytwo", "run", "--only", episode, "--seed", "1", "--out", "run"]
        began, used = time.monotonic(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(
            command, cwd=place, env=os.environ | {"PYTHONPATH": str(source)}, capture_output=True, check=True
        )
        return time.monotonic() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", help="its programs must have been fetched, and its dependencies installed")
    parser.add_argument("--episodes", type=int, default=len(EPISODES))
    options = parser.parse_args()
    packed = subprocess.run(
        ["git", "archive", options.commit, "src"], cwd=ROOT, stdout=subprocess.PIPE, check=True
    )
    with tempfile.TemporaryDirectory() as place:
        subprocess.run(["tar", "-x", "-C", place], input=packed.stdout, check=True)
        sources = {"then": Path(place, "src"), "now": ROOT / "src"}
        totals = {name: [0.0, 0.0] for name in sources}
        for source in sources.values():
            compileall.compile_dir(source, quiet=1)
        for number in range(options.episodes):
            episode = EPISODES[number % len(EPISODES)]
            for name in sorted(sources, reverse=bool(number % 2)):
                wall_s, cpu_s = played(sources[name], episode)
                totals[name] = [totals[name][0] + wall_s, totals[name][1] + cpu_s]
                print(f"{name:5}{episode:36}{wall_s:6.1f} s{cpu_s:6.1f} s of the processor", flush=True)
    wall, cpu = (now / then for now, then in zip(totals["now"], totals["then"], strict=True))
    print(f"Now against then: {wall:.2f} by the wall, {cpu:.2f} of the processor.")


if __name__ == "__main__":
    main()
