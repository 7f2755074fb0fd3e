"""Measures how fast an episode is, against the bare start of etcd and kube-apiserver in the same run.

python benchmarks/speed.py --json speed.json
"""

import argparse
import asyncio
import contextlib
import http.client
import itertools
import json
import os
import resource
import socket
import ssl
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import processes
from processes import read

from daytwo import api
from daytwo.platform.host import scratch
from daytwo.platform.host.certificates import Authority
from daytwo.record import folder as files
from daytwo.record.entries import Begin, Exit
from daytwo.runner.host.machine import Machine, cores
from daytwo.runner.planning.generated import Draw
from daytwo.runner.planning.selection import matching

DAYTWO = [sys.executable, "-m", "daytwo"]
LISTED = 1000
PARTS = {name: {name} for name in ("core", "generated", "hard", "pool")}
PARTS |= {"both": {"core", "generated"}, "all": set(PARTS)}


def floor(programs):
    """Seconds from starting etcd and kube-apiserver, with the API server's defaults, until it is ready."""
    with scratch.claim() as place, contextlib.ExitStack() as stack:
        keys = Authority(place, "127.0.0.1")
        (place / "tokens").write_text(f"{(token := os.urandom(16).hex())},admin,1,system:masters\n")
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        etcd = (
            "--listen-client-urls=unix://etcd:1 --advertise-client-urls=unix://etcd:1 "
            "--listen-peer-urls=unix://etcd:2 --initial-advertise-peer-urls=unix://etcd:2 "
            "--initial-cluster=default=unix://etcd:2 --enable-grpc-gateway=false "
            "--heartbeat-interval=10 --election-timeout=50"
        )
        apiserver = (
            f"--etcd-servers=unix://{place}/etcd:1 --bind-address=127.0.0.1 --secure-port={port} "
            "--advertise-address=127.0.0.1 --endpoint-reconciler-type=none "
            "--service-cluster-ip-range=127.96.0.0/16 --authorization-mode=RBAC --token-auth-file=tokens "
            "--tls-cert-file=server.crt --tls-private-key-file=server.key --service-account-issuer=floor "
            "--service-account-key-file=signing.key --service-account-signing-key-file=signing.key"
        )
        started = time.monotonic()
        for name, flags in (("etcd", etcd), ("kube-apiserver", apiserver)):
            command = [programs.path(name), *flags.split()]
            process = stack.enter_context(subprocess.Popen(command, cwd=place, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
        trust = ssl.create_default_context(cafile=keys.certificate)
        while time.monotonic() - started < 120:
            with contextlib.suppress(OSError):
                connection = http.client.HTTPSConnection("127.0.0.1", port, context=trust)
                connection.request("GET", "/readyz", headers={"Authorization": f"Bearer {token}"})
                if connection.getresponse().status == 200:
                    return time.monotonic() - started
            time.sleep(0.05)
    raise SystemExit("kube-apiserver was not ready within 120 s")


def run(*options):
    """The real command. Returns its scorecards, when each candidate began and ended, and its wall time."""
    with tempfile.TemporaryDirectory() as out:
        started = time.time()
        done = subprocess.run([*DAYTWO, "run", "--out", out, *options], capture_output=True, text=True)
        took = time.time() - started
        if done.returncode not in (0, 1):
            raise SystemExit(done.stdout + done.stderr)
        spans = [
            [e.time - started for e in files.read_record(folder).entries if isinstance(e.body, Begin | Exit)]
            for folder in files.episode_folders(Path(out))
        ]
        return api.load(out).scorecards, sorted(spans), took


def single_episodes(ids):
    """One command for each, alone on the machine."""
    rows = {}
    for name in ids:
        (card,), [(began, _)], took = run("--only", name, "--seed", "1")
        rows[name] = {
            "ready_s": began,
            "total_s": card.timings.total_s,
            "command_s": took,
            "right": card.right_call,
        }
    return rows


def waits(ids, thinking_s):
    _, spans, _ = run("--only", *ids, "--jobs", "1", "--seed", "1", "--", "sleep", str(thinking_s))
    return [after[0] - before[1] for before, after in itertools.pairwise(spans)]


def footprint(place):
    """Memory and processor seconds of all our descendants."""
    family = processes.family(os.getpid())
    return processes.memory(family, place).total(), sum(sum(processes.seconds(pid)) for pid in family)


def idle(episode, seconds):
    """Four equal stretches of a world whose candidate does nothing."""
    place, stretches = Path(episode.environment["DAYTWO_STATE_DIR"]).parents[1], []
    _, before = footprint(place)
    for _ in range(4):
        time.sleep(seconds / 4)
        memory, after = footprint(place)
        stretches.append({"memory_gb": memory / 1e9, "core_share": (after - before) / (seconds / 4)})
        before = after
    return stretches


def read_times(url, path, authorization, count=200):
    connection, times = http.client.HTTPConnection(urlsplit(url).hostname, urlsplit(url).port), []
    for _ in range(count):
        started = time.perf_counter()
        connection.request("GET", path, headers={"Authorization": authorization})
        response = connection.getresponse()
        response.read()
        times.append(time.perf_counter() - started)
        assert response.status == 200, response.status
    return statistics.median(times) * 1000


def gateway_read_ms(episode):
    """A whole PromQL read through the gateway. Prometheus's own time is in it, so it bounds what is added."""
    url = urlsplit(episode.environment["PROMETHEUS_URL"])
    path = f"{url.path.rstrip('/')}/api/v1/query?query=vector(1)"
    return read_times(url.geturl(), path, f"Bearer {episode.environment['DAYTWO_TOKEN']}")


def leftovers():
    scratch_folders = [str(path) for root in scratch.roots() for path in root.glob(f"{scratch.PREFIX}*")]
    commands = (read(path) for path in Path("/proc").glob("[0-9]*/cmdline"))
    return {
        *scratch_folders,
        *read("/proc/self/mounts").splitlines(),
        *(line for line in commands if "daytwo" in line),
    }


def soak(name, count):
    """The runner's own memory after each of many episodes, and what they leave on an idle machine."""
    before, memory = leftovers(), []
    with tempfile.TemporaryDirectory() as out:
        command = [*DAYTWO, "run", "--only", name, "--repeat", str(count), "--out", out]
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as runner:
            for line in runner.stderr:
                if line.startswith("[") and (pages := read(f"/proc/{runner.pid}/statm").split()):
                    memory.append(round(int(pages[1]) * os.sysconf("SC_PAGESIZE") / 1e6, 1))
    return {"exit_code": runner.returncode, "runner_mb": memory, "left": sorted(leftovers() - before)}


def command_s(*words):
    times = []
    for _ in range(9):
        started = time.perf_counter()
        subprocess.run([*DAYTWO, *words], stdout=subprocess.DEVNULL, check=True)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def listing_s(count):
    """Processor seconds of the whole command."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    words = ["list", "--set", "generated", "--count", str(count), "--seed", "1", "--json"]
    subprocess.run([*DAYTWO, *words], stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def generated(count, idle_s):
    """The medium tier: one twin of each of `count` companies, and the memory of the largest."""
    rows = matching(["generated"], draw=Draw("medium", 2 * count, seed=1))[::2]
    episodes, largest = single_episodes([row.id for row in rows]), max(rows, key=lambda row: row.services)
    with api.open_episode(largest.id) as episode:
        stretches = idle(episode, idle_s)
    return {
        "episodes": episodes,
        "ready_s": statistics.median(row["ready_s"] for row in episodes.values()),
        "episode_s": statistics.median(row["total_s"] for row in episodes.values()),
        "services": largest.services,
        "memory_gb": max(stretch["memory_gb"] for stretch in stretches),
        "listing_s": statistics.median(listing_s(LISTED) for _ in range(3)),
    }


def shifts(count, idle_s):
    """The hard tier, up to its first page, and the memory of the largest of `count` companies."""
    rows = matching(["generated"], draw=Draw("hard", 2 * count, seed=1))[::2]
    spans = [run("--only", row.id, "--no-oracle", "--", "true")[1][0] for row in rows]
    largest = max(rows, key=lambda row: row.services)
    with api.open_episode(largest.id) as episode:
        stretches = idle(episode, idle_s)
    return {
        "ready_s": statistics.median(began for began, _ in spans),
        "services": largest.services,
        "memory_gb": max(stretch["memory_gb"] for stretch in stretches),
    }


async def idle_together(worlds, seconds, **rows):
    """Bytes for each of several worlds whose policies think, by program, with a share of the pool."""
    with processes.own_scratch() as place:
        async with api.Pool(worlds=worlds, ahead=0, seed=1, idle=3600, **rows) as pool:
            step = max(1, await pool.rows() // worlds)
            episodes = await asyncio.gather(*(pool.reset(row * step) for row in range(worlds)))
            for episode in episodes:
                await episode.call("logs")
            await asyncio.sleep(seconds)
            assert not any(episode.done for episode in episodes), "a world failed"
            used = processes.memory([os.getpid(), *processes.family(os.getpid())], place)
    return {name: size / worlds for name, size in used.most_common()}


async def resets(count):
    """As in training, the next world's staging begins while each is timed."""
    times = []
    async with api.Pool(tier="medium", count=2 * count, seed=1, worlds=2, ahead=1) as pool:
        for _ in range(count):
            await pool.warm()
            started = time.perf_counter()
            async with await pool.reset():
                times.append(time.perf_counter() - started)
    return times


def pooled(args):
    seconds, worlds = min(args.idle, 20), args.worlds
    return {
        "curated_bytes": asyncio.run(idle_together(worlds, seconds, sets="core")),
        "medium_bytes": asyncio.run(idle_together(worlds, seconds, tier="medium", count=2 * worlds)),
        "resets_s": asyncio.run(resets(args.episodes)),
    }


def profile(ids):
    """Processor seconds of an episode in a suite, by program. Watching takes time, so it is a run apart."""
    with tempfile.TemporaryDirectory() as out:
        used = processes.seconds_by_program([*DAYTWO, "run", "--out", out, "--only", *ids, "--seed", "1"])
    return {name: seconds / len(ids) for name, seconds in used.most_common()}


def curated(args):
    ids = api.episodes(only=args.only)
    figures = {"help_s": command_s("--help"), "list_s": command_s("list")}
    sample = ids[:: max(1, len(ids) // args.episodes)][: args.episodes]
    figures["episodes"] = episodes = single_episodes(sample)
    figures["core_s_an_episode"] = run("--only", *sample, "--seed", "1")[2] * cores() / len(sample)
    figures["profile_s"] = profile(sample)
    figures["ready_s"] = statistics.median(row["ready_s"] for row in episodes.values())
    figures["episode_s"] = statistics.median(row["total_s"] for row in episodes.values())
    figures["waits_s"] = waits(ids[: args.waits + 1], args.thinking)
    figures["wait_s"] = statistics.median(figures["waits_s"])
    with api.open_episode(ids[0], seed=1) as episode:
        figures["idle"] = stretches = idle(episode, args.idle)
        figures["gateway_read_ms"] = gateway_read_ms(episode)
    figures["memory_gb"] = max(stretch["memory_gb"] for stretch in stretches)
    figures["core_share"] = statistics.mean(stretch["core_share"] for stretch in stretches)
    figures["memory_growth"] = stretches[-1]["memory_gb"] / stretches[0]["memory_gb"] - 1
    if args.soak:
        figures["soak"] = soak(ids[0], args.soak)
    return figures


def measure(args):
    programs = Machine.prepare(progress=True).programs
    figures = {"cores": cores(), "floor_s": statistics.median(floor(programs) for _ in range(args.floors))}
    if "core" in args.parts:
        figures |= curated(args)
    if "generated" in args.parts:
        figures["generated"] = generated(args.episodes, min(args.idle, 20))
    if "hard" in args.parts:
        figures["hard"] = shifts(args.episodes, min(args.idle, 20))
    if "pool" in args.parts:
        figures["pool"] = pooled(args)
    return figures


def generated_rows(figures, floor_s):
    ready_s, episode_s = figures["ready_s"], figures["episode_s"]
    return [
        ("Medium tier: command to incident ready", ready_s / floor_s, 6, f"x the floor ({ready_s:.1f} s)"),
        ("Medium tier: an oracle episode", episode_s / floor_s, 10, f"x the floor ({episode_s:.1f} s)"),
        (f"Medium tier: a world of {figures['services']} services", figures["memory_gb"], 1.8, "GB"),
        (f"Listing {LISTED:,} Scenarios", figures["listing_s"], 5, "s of processor time"),
    ]


def hard_rows(figures, floor_s):
    ready_s = figures["ready_s"]
    return [
        ("Hard tier: command to the first page", ready_s / floor_s, 10, f"x the floor ({ready_s:.1f} s)"),
        (f"Hard tier: a world of {figures['services']} services", figures["memory_gb"], 2.5, "GB"),
    ]


def curated_rows(figures, args):
    floor_s = figures["floor_s"]
    return [
        (
            "Command to incident ready",
            figures["ready_s"] / floor_s,
            2,
            f"x the floor ({figures['ready_s']:.1f} s)",
        ),
        (
            "A reference episode in a suite",
            figures["core_s_an_episode"] / floor_s,
            3,
            f"x the floor ({figures['core_s_an_episode']:.1f} core-seconds)",
        ),
        (
            "A reference episode",
            figures["episode_s"] / floor_s,
            5,
            f"x the floor ({figures['episode_s']:.1f} s)",
        ),
        (f"Wait between episodes, thinking {args.thinking:g} s", figures["wait_s"], 1, "s"),
        ("An idle world's memory", figures["memory_gb"], 1.2, "GB"),
        ("An idle world's processor", figures["core_share"] * 100, 20, "% of a core"),
        (f"Its memory's growth over {args.idle:g} s", figures["memory_growth"] * 100, 10, "%"),
        ("A read through the gateway", figures["gateway_read_ms"], 5, "ms"),
        ("`daytwo --help`", figures["help_s"], 0.3, "s"),
        ("`daytwo list`", figures["list_s"], 0.3, "s"),
    ]


def pool_rows(figures, args):
    each = f"Memory for each of {args.worlds} idle"
    return [
        (f"{each} curated worlds", sum(figures["curated_bytes"].values()) / 1e9, 0.6, "GB"),
        (f"{each} worlds of the medium tier", sum(figures["medium_bytes"].values()) / 1e9, 1.1, "GB"),
        ("`reset` from a warm pool", statistics.median(figures["resets_s"]), 0.2, "s"),
    ]


def profiles(figures):
    pool = figures.get("pool", {})
    for title, parts, unit, digits in (
        ("Processor seconds of a curated episode", figures.get("profile_s"), 1, 2),
        ("MB of an idle curated world", pool.get("curated_bytes"), 1e6, 0),
        ("MB of an idle world of the medium tier", pool.get("medium_bytes"), 1e6, 0),
    ):
        if parts:
            yield f"\n{title}: " + ", ".join(f"{name} {n / unit:.{digits}f}" for name, n in parts.items())


def table(figures, args):
    floor_s = figures["floor_s"]
    rows = curated_rows(figures, args) if "core" in args.parts else []
    rows += generated_rows(figures["generated"], floor_s) if "generated" in args.parts else []
    rows += hard_rows(figures["hard"], floor_s) if "hard" in args.parts else []
    rows += pool_rows(figures["pool"], args) if "pool" in args.parts else []
    lines = [
        "| Measure | Figure | Target | Met |",
        "|---|---|---|---|",
        f"| The floor | {floor_s:.2f} s | | |",
    ]
    for name, value, target, unit in rows:
        lines.append(f"| {name} | {value:.2f} {unit} | ≤ {target} | {'yes' if value <= target else 'no'} |")
    return "\n".join([*lines, *profiles(figures)])


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("--json", metavar="F", help="write every figure here (- is standard output)")
    parser.add_argument(
        "--only", nargs="+", default=[], metavar="PREFIX", help="draw the curated episodes from these"
    )
    parser.add_argument("--set", choices=PARTS, default="all", help="what to measure")
    parser.add_argument("--worlds", type=int, default=8, help="idle worlds to hold together")
    parser.add_argument("--floors", type=int, default=3, help="starts of the bare control plane")
    parser.add_argument("--episodes", type=int, default=7, help="episodes of the core set, and of each tier")
    parser.add_argument(
        "--soak", type=int, default=0, metavar="N", help="also run N episodes and look for leaks"
    )
    parser.add_argument("--waits", type=int, default=3, help="changes of episode to time")
    parser.add_argument("--thinking", type=float, default=10, help="seconds that a candidate thinks")
    parser.add_argument(
        "--idle", type=float, default=60, help="seconds to watch an idle world; the target's is 1200"
    )
    args = parser.parse_args()
    args.parts = PARTS[args.set]
    figures = measure(args)
    print(table(figures, args), file=sys.stderr if args.json == "-" else sys.stdout)
    if "soak" in figures:
        print(f"Soak: {figures['soak']}", file=sys.stderr)
    if args.json == "-":
        print(json.dumps(figures, indent=1))
    elif args.json:
        Path(args.json).write_text(json.dumps(figures, indent=1) + "\n")


if __name__ == "__main__":
    main()
