"""Commands and connections inside pods, for `exec`, `cp` and `port-forward`."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from dataclasses import dataclass

from daytwo.platform.kube.refs import Ref
from daytwo.platform.node.container import Container

_NONE_YET = "pods have no shell here"


class NoShellError(Exception):
    pass


@dataclass(frozen=True)
class Ending:
    code: int
    stopped: str = ""
    """The limit that stopped it, as a sentence."""


class Shells:
    def find(self, pod: Ref, container: str = "") -> Container:
        raise NoShellError(_NONE_YET)

    async def run(
        self,
        container: Container,
        command: Sequence[str],
        *,
        stdin: AsyncIterator[bytes] | None = None,
        output: Callable[[int, bytes], Awaitable[None]],
        tty: bool = False,
    ) -> Ending:
        raise NoShellError(_NONE_YET)

    async def connect(self, pod: Ref, port: int) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        raise NoShellError(_NONE_YET)

    def files(self) -> dict[str, dict[str, str]]:
        return {}
