"""`daytwo view`: results in a browser."""

import argparse
import contextlib
import errno
import gc
import os
import sys
from pathlib import Path

from daytwo.errors import UsageError

RUNS = Path("runs")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "places",
        nargs="*",
        type=Path,
        metavar="RUN_DIR",
        help="runs, folders of runs or `rca bench --json` reports (default: runs/ and the RCA issues)",
    )
    parser.add_argument("--export", metavar="F", help="write one HTML file that needs no network, and exit")
    parser.add_argument("--db", type=Path, metavar="F", help="show the issues in this RCA database")
    parser.add_argument("--port", type=int, default=0, metavar="N", help="on 127.0.0.1 (default: a free one)")
    parser.add_argument("--no-open", action="store_true", help="print the URL and start no browser")
    parser.epilog = "examples:\n  daytwo view\n  daytwo view runs/latest --export results.html"


def _has_desktop() -> bool:
    """Without one, `webbrowser` would start a text browser over this terminal."""
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")))


def run(args: argparse.Namespace) -> int:
    from daytwo.rca.store import default_path
    from daytwo.report.destinations import deliver
    from daytwo.report.phrases import counted
    from daytwo.report.viewer.library import Library
    from daytwo.report.viewer.page import export
    from daytwo.report.viewer.server import Viewer

    # Loading makes many objects and no cycles; at the usual threshold, collecting takes most of the time.
    gc.set_threshold(500_000)
    for path in filter(None, [*args.places, args.db]):
        try:
            path.stat()
        except OSError as error:
            found = "does not exist" if error.errno == errno.ENOENT else f"cannot be opened: {error.strerror}"
            raise UsageError(
                f"{path} {found}. `daytwo run` prints its run's folder when it starts."
            ) from None
    # An export is for passing on, so issues from the user's own logs enter it only by name.
    unasked = None if args.places or args.export else default_path()
    places = args.places or [RUNS]
    library = Library(places, args.db or unasked)
    if library.is_empty() and (args.places or args.export):
        where = ", ".join(map(str, places))
        raise UsageError(f"there is no run in {where}. Give a folder that `daytwo run` wrote, or its parent.")
    if args.export:
        exported = export(library)
        deliver(args.export, exported.html)
        if exported.left_out:
            left_out = counted(exported.left_out, "episode")
            print(f"To keep the file small, the grid alone shows {left_out}.", file=sys.stderr)
        if args.export != "-":
            print(f"Wrote {args.export}", file=sys.stderr)
        return 0
    with Viewer(library, args.port) as viewer, contextlib.suppress(KeyboardInterrupt):
        print(viewer.url, flush=True)
        print("Open this URL to see the results. Ctrl-C stops the viewer.", file=sys.stderr)
        if not args.no_open and sys.stdout.isatty() and _has_desktop():
            import threading
            import webbrowser

            threading.Thread(target=webbrowser.open, args=[viewer.url], daemon=True).start()
        viewer.serve_forever()
    return 0
