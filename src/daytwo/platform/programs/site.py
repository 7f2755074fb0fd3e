"""Starts and stops one world's programs.

This module imports little, so that the control plane is already booting while Python loads the rest.
"""

from __future__ import annotations

import contextlib
import signal
from pathlib import Path
from typing import TYPE_CHECKING

from daytwo.platform.errors import log_tail, until
from daytwo.platform.programs.catalogue import DAEMONS, SPECS, STORES
from daytwo.platform.programs.layout import Layout
from daytwo.platform.programs.prefix import Programs
from daytwo.platform.programs.server import Server
from daytwo.platform.programs.specs import etcd, kubernetes, postgres

if TYPE_CHECKING:
    import aiohttp

    from daytwo.platform.profile import Profile


class Site(Layout):
    def __init__(self, programs: Programs, scratch: Path) -> None:
        super().__init__(programs, scratch)
        self.servers: dict[str, Server] = {}

    def launch(self) -> None:
        """Starts what every world has, and that needs nothing else."""
        for spec in sorted(DAEMONS, key=lambda spec: spec is not etcd.SPEC):
            if not spec.needs_api:
                self._start(spec.command(self))

    def launch_stores(self, profile: Profile) -> None:
        for spec in STORES:
            if spec.is_needed(profile):
                self._start(spec.command(self, profile))

    async def launch_controllers(self, http: aiohttp.ClientSession) -> None:
        """The API server serves for a second before it calls itself healthy, and only these care."""
        await self.await_ready(kubernetes.API_SERVER.name, http)
        for spec in DAEMONS:
            if spec.needs_api:
                self._start(spec.command(self))
        etcd.free_logs(self)

    async def await_ready(self, name: str, http: aiohttp.ClientSession) -> bool:
        """False when it has ended, as a store may. Raises WorldError when any other has."""
        import aiohttp

        server, answers = self.servers[name], SPECS[name].answers

        async def is_decided() -> bool:
            self.check()
            with contextlib.suppress(OSError, aiohttp.ClientError):
                return not server.running or answers is None or await answers(self, http)
            return False

        await until(is_decided, lambda: f"{name} to answer. Its log ends:\n{log_tail(server.log)}", 0.06)
        return server.running

    def check(self) -> None:
        for server in self.servers.values():
            server.check()

    def stop(self) -> None:
        # Postgres frees its shared memory only if it is allowed to stop.
        database = self.servers.get(postgres.SPEC.name)
        if database and database.process:
            database.send(signal.SIGQUIT)
            database.process.wait()
        for server in self.servers.values():
            server.send(signal.SIGKILL)
        for server in self.servers.values():
            server.kill()
        self.claim.close()

    def _start(self, server: Server) -> None:
        self.servers[server.name] = server
        server.start()
