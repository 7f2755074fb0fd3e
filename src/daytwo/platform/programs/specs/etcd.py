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
    )


def free_logs(site: Layout) -> None:
    """It sets aside 64 MB of memory for its log, and as much for the next. Only a restart would read them."""
    for log in (site.folder("kube") / "etcd" / "member" / "wal").glob("*"):
        size = log.stat().st_size
        os.truncate(log, 0)
        os.truncate(log, size)


SPEC = Daemon(name="etcd", pin="etcd 3.4.*", command=_command)
