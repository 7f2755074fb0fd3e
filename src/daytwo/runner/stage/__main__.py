"""Where a stage starts. The order matters: isolate, launch, import, fork the pods' parent, go async."""

import gc
import json
import os
import sys
from pathlib import Path

from daytwo.runner.stage.order import Order
from daytwo.world import isolation
from daytwo.world.programs import Programs
from daytwo.world.site import Site


def _perform(order: Order, site: Site) -> None:
    # The control plane is starting, so these imports cost no time.
    from daytwo import awake
    from daytwo.incidents import catalogue
    from daytwo.runner.stage.wiring import perform
    from daytwo.world.forker import Forker

    gc.freeze()
    gc.enable()
    incident = catalogue.load(order.incident)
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
