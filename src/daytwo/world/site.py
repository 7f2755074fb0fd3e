"""Starts and stops one world's programs.

This module imports little, so that the control plane is already booting while Python loads the rest.
"""

import os
import signal
from pathlib import Path

from daytwo.world import commands
from daytwo.world.layout import Layout
from daytwo.world.programs import Programs
from daytwo.world.server import Server


class Site(Layout):
    def __init__(self, programs: Programs, scratch: Path) -> None:
        super().__init__(programs, scratch)
        self.servers: dict[str, Server] = {}

    def launch(self) -> None:
        """Starts everything that needs nothing else, the slowest first."""
        stores = (commands.minio, commands.postgres, commands.valkey)
        for make in (commands.etcd, commands.apiserver, *stores, commands.prometheus, commands.jaeger):
            self._start(make(self))

    def launch_controllers(self) -> None:
        """Call it once the API server is healthy, or they back off for a second."""
        for server in commands.controllers(self):
            self._start(server)
        # etcd fills its next log file with 64 MB of zeros, in memory. A hole reads the same.
        for spare in (self.folder("kube") / "etcd" / "member" / "wal").glob("*.tmp"):
            size = spare.stat().st_size
            os.truncate(spare, 0)
            os.truncate(spare, size)

    def stop(self) -> None:
        # Postgres frees its shared memory only if it is allowed to stop.
        postgres = self.servers.get("postgres")
        if postgres and postgres.process:
            postgres.send(signal.SIGQUIT)
            postgres.process.wait()
        for server in self.servers.values():
            server.send(signal.SIGKILL)
        for server in self.servers.values():
            server.kill()
        self.claim.close()

    def _start(self, server: Server) -> None:
        self.servers[server.name] = server
        server.start()
