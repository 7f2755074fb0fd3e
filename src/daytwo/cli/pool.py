"""`daytwo pool`: keep worlds ready for a training framework, which runs in another process."""

import argparse
import asyncio
import sys
from pathlib import Path

from daytwo.cli import suite_options

EXAMPLES = """examples:
  daytwo pool --tier easy --group 8
  daytwo pool --socket /tmp/eval.sock --seed 1 --out runs/rollouts

It serves until Ctrl-C. daytwo-openenv and daytwo-verifiers connect to it."""
_OF_ROWS = ("tier", "level", "count", "split", "seed", "only", "write_back")
_OF_POOL = ("group", "worlds", "ahead", "idle", "out")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    rows = parser.add_argument_group("rows")
    rows.add_argument("--tier", metavar="NAME", help="as for `daytwo run` (default medium)")
    rows.add_argument("--level", type=int, metavar="N", help="or the difficulty by number")
    rows.add_argument("--count", type=int, metavar="N", help="rows in each split (default 1000)")
    rows.add_argument("--split", metavar="NAME", help="for a client that names none (default train)")
    rows.add_argument(
        "--set", action="append", default=[], metavar="NAME", help="generated (the default), or a curated set"
    )
    rows.add_argument(
        "--only", nargs="+", action="extend", default=[], metavar="PREFIX", help="ids, or mechanisms"
    )
    suite_options.add_rules(rows)
    add = parser.add_argument_group("pool").add_argument
    add("--socket", type=Path, default=Path("daytwo.sock"), metavar="PATH", help="default daytwo.sock")
    add("--group", type=int, default=1, metavar="N", help="rollouts to expect of each row (default 1)")
    add("--worlds", type=int, metavar="N", help="the most at once (default: by memory)")
    add("--ahead", type=int, metavar="N", help="worlds to keep ready (default: one group)")
    add("--idle", type=float, default=900, metavar="S", help="abandons a silent episode (default 900)")
    add("--out", type=Path, metavar="DIR", help="a new run folder for the records (default: keep none)")


def run(args: argparse.Namespace) -> int:
    suite_options.require_linux()

    from daytwo import awake
    from daytwo.runner.pool import server
    from daytwo.runner.pool.pool import Pool

    pool = Pool(
        sets=args.set or "generated",
        faults=args.fault,
        protocol=args.protocol or "full",
        **{name: getattr(args, name) for name in (*_OF_ROWS, *_OF_POOL)},
    )

    async def serve() -> None:
        with server.listening(args.socket) as listener:
            async with pool, server.serving(pool, listener):
                where = args.socket.absolute()
                print(f"Serving {await pool.rows()} rows of seed {pool.seed} on {where}.", file=sys.stderr)
                await asyncio.Event().wait()

    suite_options.stop_on_signals()
    awake.run(serve())
    return 0
