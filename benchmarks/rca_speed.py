"""Speed and memory of `daytwo rca analyze`, beside drain3 on the same lines.

    python benchmarks/rca_speed.py [--megabytes 1000] [--ratios-only] [--folder DIR]

Needs Unix and `pip install drain3`.
Each measurement is a process of its own, timed in CPU seconds. Other work on the machine inflates those
too, so for a ratio the two programs take turns and each one's best time counts.
Exits 1 if a target is missed.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

ROUNDS = 3
FORMATS = ("text", "json", "logfmt")
SERVICES = ("api", "orders", "payments", "search", "mailer", "inventory")
VERBS = ("loaded", "stored", "updated", "validated", "queued", "published", "indexed", "priced", "expired")
NOUNS = ("order", "basket", "invoice", "session", "product", "shipment", "coupon", "refund", "review")
MESSAGES = (
    (30, "INFO", "{noun} {number} {verb} for tenant {small} in {small} ms"),
    (25, "INFO", "GET /v2/{noun}s/{number} 200 {small}ms trace={hex}"),
    (20, "DEBUG", "cache lookup key={noun}:{hex} hit after {small} probes on shard {small}"),
    (15, "INFO", "accepted connection from 10.{small}.{small}.{small}:{number} for {noun} worker"),
    (6, "INFO", "{noun} {verb} by {name} from the web client"),
    (3, "WARN", "retrying {noun} {number} after {small} ms, attempt 2 of 5"),
    (1, "ERROR", "could not save {noun} {hex}: connection refused by postgres:5432"),
)
DRAIN3 = """
import sys
from drain3 import TemplateMiner
from drain3.template_miner_config import TemplateMinerConfig
miner = TemplateMiner(config=TemplateMinerConfig())
for line in open(sys.argv[1]):
    miner.add_log_message(line)
"""


def lines(form: str) -> Iterator[str]:
    chance = random.Random(1)
    names = ["".join(chance.choices("ghijklmnopqrstuvwxyz", k=7)) for _ in range(300)]
    weighted = [(level, text) for weight, level, text in MESSAGES for _ in range(weight)]
    for second in range(1_780_000_000, 1_790_000_000):
        stamp = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(second))
        for millisecond in range(0, 1000, 5):
            level, text = chance.choice(weighted)
            service, when = chance.choice(SERVICES), f"{stamp}.{millisecond:03}Z"
            message = text.format(
                noun=chance.choice(NOUNS),
                verb=chance.choice(VERBS),
                name=chance.choice(names),
                number=chance.getrandbits(16),
                small=chance.getrandbits(7),
                hex=f"{chance.getrandbits(64):016x}",
            )
            if form == "json":
                yield json.dumps({"time": when, "level": level, "service": service, "msg": message}) + "\n"
            elif form == "logfmt":
                yield f'time={when} level={level} service={service} msg="{message}"\n'
            else:
                yield f"{when} {level} [worker-{millisecond % 8}] com.shop.{service}.Handler: {message}\n"


def write(path: Path, form: str, megabytes: float) -> int:
    size = count = 0
    with path.open("w") as file:
        for line in lines(form):
            size, count = size + file.write(line), count + 1
            if size >= megabytes * 1e6:
                break
    return count


def measure(*arguments: object) -> tuple[float, float]:
    """CPU seconds and peak megabytes of one Python process, start-up included."""
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{arguments} exited {process.returncode}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def analyze(path: Path) -> tuple[float, float]:
    return measure("-m", "daytwo", "rca", "analyze", path)


def measure_growth(path: Path, megabytes: float, seconds_for_a_tenth: float) -> dict[str, bool]:
    targets = {}
    count = write(path, "text", megabytes)
    seconds, memory = analyze(path)
    growth = seconds / seconds_for_a_tenth
    print(
        f"text, {megabytes:g} MB: {count:,} lines, {seconds:.1f} s, {memory:.0f} MB; {growth:.1f}x the tenth"
    )
    targets["under 300 MB"] = memory < 300
    targets["linear time"] = growth < 12

    write(path, "text", 10)
    usual = analyze(path)[0]
    path.write_text(f"2026-06-01T00:00:00Z ERROR {'a=1 b:c.d@e/' * 833_334}\n")
    seconds, memory = analyze(path)
    print(f"one line of 10 MB: {seconds:.1f} s, {memory:.0f} MB; 10 MB of usual lines: {usual:.1f} s")
    targets["a 10 MB line does not stall"] = seconds < 2 * usual
    return targets


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=1000)
    parser.add_argument("--folder", help="where the logs are written, and removed afterwards")
    parser.add_argument("--ratios-only", action="store_true", help="leave out memory and growth")
    args = parser.parse_args()
    targets: dict[str, bool] = {}
    with tempfile.TemporaryDirectory(dir=args.folder) as folder:
        path, tenth = Path(folder) / "shop.log", args.megabytes / 10
        # An installed program starts from bytecode, so both are run once to write theirs.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(folder) / "bytecode")
        write(path, "text", 0.01)
        analyze(path)
        measure("-c", DRAIN3, path)
        seconds_by_form = {}
        for form in FORMATS:
            count = write(path, form, tenth)
            rounds = [(analyze(path)[0], measure("-c", DRAIN3, path)[0]) for _ in range(ROUNDS)]
            ours, theirs = map(min, zip(*rounds, strict=True))
            each = ", ".join(f"{drain3 / daytwo:.2f}" for daytwo, drain3 in rounds)
            seconds_by_form[form] = ours
            print(
                f"{form}, {tenth:g} MB: {count / ours:,.0f} lines/s; drain3 {count / theirs:,.0f}; "
                f"ratio {theirs / ours:.2f} (by round: {each})",
                flush=True,
            )
            targets[f"twice drain3's speed on {form}"] = theirs / ours >= 2

        if not args.ratios_only:
            targets |= measure_growth(path, args.megabytes, seconds_by_form["text"])
    for target, met in targets.items():
        print(f"{'met' if met else 'MISSED'}: {target}")
    return 0 if all(targets.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
