"""Where a stage starts. The order matters: isolate, launch, import, fork the pods' parent, go async."""

import gc
import importlib
import json
import os
import sys
from pathlib import Path

from daytwo.platform.host import isolation
from daytwo.platform.programs.prefix import Programs
from daytwo.platform.programs.site import Site
from daytwo.runner.stage.order import Order


def _import_aiohttp_without_roots() -> None:
    """It would load the system's certificates twice, and a world trusts only its own."""
    given = dict(os.environ)
    os.environ.update(SSL_CERT_FILE=os.devnull, SSL_CERT_DIR=os.devnull)
    importlib.import_module("aiohttp")
    os.environ.clear()
    os.environ.update(given)


def _perform(order: Order, site: Site) -> None:
    # The control plane is starting, so these imports cost no time.
    _import_aiohttp_without_roots()
    from daytwo import awake
    from daytwo.incidents import catalogue
    from daytwo.platform.node.forker import Forker
    from daytwo.runner.stage.wiring import perform

    incident = catalogue.load(order.incident, order.variant)
    site.launch_stores(incident.runs_on.profile)
    gc.freeze()
    gc.set_threshold(20_000)  # At the usual 700 it would search for cycles many times in each tick.
    gc.enable()
    forker = Forker.start()
    awake.Loop().run_until_complete(perform(order, incident, site, forker))


def main() -> None:
    gc.disable()  # Until the imports are done: it would search what they build again and again.
    order = Order(**json.load(sys.stdin))
    for descriptor in (order.channel_fd, order.http_fd, order.tls_fd):
        os.set_inheritable(descriptor, False)
    isolation.enter(order.namespaces)
    site = Site(Programs(Path(order.programs)), Path(order.scratch))
    try:
        site.launch()
        _perform(order, site)
    finally:
        site.stop()
    # Whatever still runs dies with this process, so the interpreter's slow farewell buys nothing.
    os._exit(0)


if __name__ == "__main__":
    main()
