"""A pool's episode, as the trainer holds it."""

import asyncio
import json
import math
import subprocess
from pathlib import Path
from typing import Any, Self

from daytwo.errors import UsageError
from daytwo.protocol.client import Reply
from daytwo.record.scorecard import Scorecard
from daytwo.runner.pool.lease import Lease


class AsyncEpisode:
    """A live incident in which the caller's policy is the candidate. `Pool.reset` makes one."""

    def __init__(self, lease: Lease) -> None:
        self._lease = lease

    @property
    def id(self) -> str:
        """It names the cause, so keep it from the policy."""
        return self._lease.job.id

    @property
    def row(self) -> int:
        return self._lease.row.number

    @property
    def brief(self) -> str:
        """In a shift, that of the latest page."""
        return self._lease.brief

    @property
    def done(self) -> bool:
        """Its last page was closed, or it passed a limit or failed. `finish` says which."""
        return self._lease.is_over

    @property
    def folder(self) -> Path | None:
        """Its record, once it is graded, if the pool has an `out`."""
        return self._lease.folder

    async def call(self, tool: str, /, **arguments: Any) -> Reply:
        """Calls one of the gateway's tools. Raises `Refused` with the gateway's reason."""
        json.dumps(arguments)  # What cannot be sent is the caller's mistake, and must not end the episode.
        return await self._lease.do(lambda controls: controls.call(str(tool), arguments))

    async def shell(self, script: str, *, timeout: float = 60) -> subprocess.CompletedProcess[str]:
        """Runs a command, sealed, where kubectl, git and `daytwo call` work. All output is in `stdout`."""
        if not isinstance(script, str) or not 0 < timeout < math.inf:
            raise UsageError("`shell` takes the command as text, and a `timeout` in seconds above 0.")
        return await self._lease.do(lambda controls: controls.shell(script, timeout))

    async def finish(self) -> Scorecard:
        """Ends the policy's time, runs the recurrence window and grades. It may be called again."""
        self._lease.leave()
        return await asyncio.shield(self._lease.verdict)

    async def close(self) -> None:
        """Frees the world. An episode that was neither done nor finished is an `error`."""
        self._lease.drop()
        await asyncio.wait([self._lease.verdict])

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
