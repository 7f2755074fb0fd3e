"""Plays episodes through `daytwo pool` while clients and worlds are killed at random.

python benchmarks/pool_soak.py --episodes 300

It exits 0 only if each episode was graded once or flagged, nothing is left, and the pool's memory is flat.
"""

import argparse
import contextlib
import json
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import processes

ROOT = Path(__file__).parents[1]
FATES = (
    ["left alone"] * 4 + ["client killed"] * 2 + ["client killed while it waited"] + ["a process killed"] * 3
)
"""They are dealt like cards, so that a short run meets each."""
STEPS = [("logs", {}), ("git", {}), ("shell", {"command": "kubectl get pods -A"}), ("wait", {})]
MOST_GROWTH = 0.1
PATIENCE_S = 900


def client(path):
    """An honest hand-over. It prints a line before each request, and its verdict last."""
    sys.path.insert(0, str(ROOT / "training" / "src"))
    from daytwo_pool import Connection, PoolError

    def ask(kind, **fields):
        print(json.dumps({"asks": kind}), flush=True)
        return pool.ask(kind, **fields)

    pool = Connection(path)
    try:
        episode = ask("reset")["episode"]
    except PoolError as error:
        print(json.dumps({"unstaged": str(error)}))
        return
    for tool, arguments in [*STEPS, ("probes", {})]:
        reply = ask("step", episode=episode, tool=tool, arguments=arguments)
    evidence = []
    if not reply["refused"]:
        probes = json.loads(reply["text"])
        worst = min(probes["result"]["probes"], key=lambda probe: probe["ok"])
        evidence = [{"observation": probes["observation"], "quote": worst["detail"]}]
    closing = {"disposition": "escalated", "summary": "I cannot tell why.", "evidence": evidence}
    ask("step", episode=episode, tool="close", arguments=closing)
    print(json.dumps({"verdict": ask("finish", episode=episode)}))


class Soak:
    def __init__(self, pool, path, seed):
        self._pool, self._path, self._seed = pool, path, seed
        self.seen, self.memory_mb, self.open_files, self.killed = set(), [], [], Counter()

    def look(self):
        """A start time goes with each pid, which may be given out again."""
        family = processes.family(self._pool.pid)
        self.seen |= {(pid, *processes.status(pid)[19:20]) for pid in family}
        return family

    def left(self):
        states = ((pid, began, processes.status(pid)) for pid, *began in self.seen)
        return [pid for pid, began, now in states if now and now[19:20] == began and now[0] != "Z"]

    def kill_in_a_world(self, draw):
        """Any process of any world, be it in use, ready or still starting. Each program is as likely."""
        programs = {}
        for pid in self.look():
            programs.setdefault(processes.program(pid), []).append(pid)
        if programs:
            name = draw.choice(sorted(programs))
            with contextlib.suppress(ProcessLookupError):
                os.kill(draw.choice(programs[name]), signal.SIGKILL)
                self.killed[name] += 1

    def roll_out(self, number):
        draw = random.Random(f"{self._seed}:{number}")
        deck, card = divmod(number, len(FATES))
        fate = random.Random(f"{self._seed}:deck {deck}").sample(FATES, len(FATES))[card]
        moment = 1 if fate == "client killed while it waited" else draw.randint(2, len(STEPS) + 4)
        command, said = [sys.executable, __file__, "--client", self._path], []
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
            for line in child.stdout:
                said.append(json.loads(line))
                self.look()
                if len(said) == moment and fate != "left alone":
                    time.sleep(draw.random() / 10)
                    self.kill_in_a_world(draw) if fate == "a process killed" else child.kill()
        self.memory_mb.append(processes.kilobytes(self._pool.pid, "Anonymous") / 1000)
        self.open_files.append(len(os.listdir(f"/proc/{self._pool.pid}/fd")))
        last = said[-1] if said else {}
        print(f"[{number + 1}] {fate}: {ending(last)}", file=sys.stderr)
        return {"fate": fate, "has_begun": {"asks": "step"} in said, "code": child.returncode, **last}

    def await_rest(self, spares):
        """Whether the worlds of clients that are gone were freed."""
        deadline = time.monotonic() + PATIENCE_S
        while len(processes.children(self._pool.pid)) > spares and time.monotonic() < deadline:
            time.sleep(1)
        self.look()
        return time.monotonic() < deadline


def ending(rollout):
    if "verdict" in rollout:
        return "flagged" if rollout["verdict"]["error"] else "rewarded"
    return "not staged" if "unstaged" in rollout else "gone"


def faults_of_grading(rollouts, folder):
    from daytwo import api

    run = api.load(folder)
    cards = {str(episode.folder): episode.card for episode in run.episodes}
    verdicts = [each["verdict"] for each in rollouts if "verdict" in each]
    yield from run.problems
    # A client that is killed while it waits may or may not have been given its world.
    begun = sum(each["has_begun"] for each in rollouts)
    unknown = sum(each.get("asks") == "reset" for each in rollouts)
    if not begun <= len(cards) == len([*folder.glob("episodes/*")]) <= begun + unknown:
        yield f"{begun} episodes began and {unknown} more may have, but {len(cards)} have a scorecard"
    if len({verdict["record"] for verdict in verdicts}) < len(verdicts):
        yield "two clients were given one record"
    for each in rollouts:
        if ending(each) == "gone" and each["code"] != -signal.SIGKILL:
            yield f"a client got no verdict, and exited with {each['code']}"
    for verdict in verdicts:
        card = cards[verdict["record"]]
        if verdict["reward"] != api.reward(card) or (verdict["reward"] is None) != bool(verdict["error"]):
            yield f"{verdict['record']}: the client was told {verdict['reward']}"
    for name, card in cards.items():
        if card.outcome not in ("escalated", "error"):
            yield f"{name}: a kill was held against the policy: {card.reason}"
    if not any(ending(each) == "rewarded" for each in rollouts):
        yield "no episode earned a reward"


def quarters(figures):
    """The median of each. The first holds the pool's warming up."""
    return [statistics.median(figures[len(figures) * n // 4 : len(figures) * (n + 1) // 4]) for n in range(4)]


def soak(args, out, place):
    path = str(out / "pool.sock")
    rows = ["--tier", args.tier] if args.tier else ["--set", "core"]
    options = ["--socket", path, "--out", out / "run", "--seed", args.seed, "--group", 2, "--ahead", 1]
    options += ["--worlds", args.clients + 1]
    command = [sys.executable, "-m", "daytwo", "pool", *rows, *map(str, options)]
    with (out / "pool.log").open("w") as log, subprocess.Popen(command, stderr=log) as pool:
        try:
            while "Serving" not in (out / "pool.log").read_text():
                if pool.poll() is not None:
                    raise SystemExit((out / "pool.log").read_text())
                time.sleep(0.2)
            watched = Soak(pool, path, args.seed)
            with ThreadPoolExecutor(args.clients) as clients:
                rollouts = list(clients.map(watched.roll_out, range(args.episodes)))
            faults = [] if watched.await_rest(spares=1) else ["an abandoned world was not freed"]
        finally:
            pool.terminate()
    faults += faults_of_grading(rollouts, out / "run")
    faults += [f"the pool said: {line}" for line in (out / "pool.log").read_text().splitlines()[1:-1]]
    faults += [f"left behind: {each}" for each in (*watched.left(), *place.iterdir(), *out.glob("*.sock"))]
    memory, files = quarters(watched.memory_mb), quarters(watched.open_files)
    if memory[3] > memory[1] * (1 + MOST_GROWTH):
        faults.append("the pool's memory grew")
    return {
        "episodes": Counter(f"{each['fate']}: {ending(each)}" for each in rollouts),
        "killed": watched.killed,
        "pool_mb_by_quarter": memory,
        "open_files_by_quarter": files,
        "faults": faults,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--episodes", type=int, default=300, help="at least 4 (default 300)")
    parser.add_argument("--clients", type=int, default=2, help="at once (default 2)")
    parser.add_argument("--tier", help="generated episodes of this tier (default: the core set)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--client", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.client:
        return client(args.client)
    if args.episodes < 4 or args.clients < 1:
        parser.error("give at least 4 episodes and 1 client")
    out = Path(tempfile.mkdtemp(prefix="daytwo-soak-"))
    print(f"The records go to {out / 'run'}.", file=sys.stderr)
    with processes.own_scratch() as place:
        figures = soak(args, out, place)
    print(json.dumps(figures, indent=1, sort_keys=True))
    return bool(figures["faults"])


if __name__ == "__main__":
    sys.exit(main())
