"""etcd, behind the API server."""

import os

from daytwo.platform.programs.layout import Layout
from daytwo.platform.programs.server import Server
from daytwo.platform.programs.spec import Daemon, go_server


def _command(site: Layout) -> Server:
    # Unix sockets in a private folder stand in for credentials.
    return go_server(
        site,
        "etcd",
        "kube",
        "--data-dir=etcd",
        "--listen-client-urls=unix://etcd:1",
        "--advertise-client-urls=unix://etcd:1",
        "--listen-peer-urls=unix://etcd:2",
        "--initial-advertise-peer-urls=unix://etcd:2",
        "--initial-cluster=default=unix://etcd:2",
        "--heartbeat-interval=40",
        "--election-timeout=200",
        "--enable-grpc-gateway=false",
        "--logger=zap",
        "--log-level=warn",
        GOGC="200",
    )


def free_spare_log(site: Layout) -> None:
    """It fills its next log file with 64 MB of zeros, in memory. A hole reads the same."""
    for spare in (site.folder("kube") / "etcd" / "member" / "wal").glob("*.tmp"):
        size = spare.stat().st_size
        os.truncate(spare, 0)
        os.truncate(spare, size)


SPEC = Daemon(name="etcd", pin="etcd 3.4.*", command=_command)
