"""Serves a pool on a Unix socket, to frameworks that cannot be installed beside daytwo.

Each request and each reply is one line of JSON. An episode lives as long as the connection that reset it.
"""

import asyncio
import contextlib
import json
import os
import secrets
import socket
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from daytwo.candidates import agent
from daytwo.errors import UsageError
from daytwo.report.reward import reward
from daytwo.runner.held.blocking import HarnessFailure
from daytwo.runner.pool import steps
from daytwo.runner.pool.episode import AsyncEpisode
from daytwo.runner.pool.pool import Pool
from daytwo.runner.stage.channel import LONGEST_MESSAGE, encode

MOST_WAITING = 16
IN_A_SHIFT = "But if its reply has a `next_page`, that is your next brief, and your work goes on.\n"


class _Request(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class Describe(_Request):
    kind: Literal["describe"]
    split: str | None = None


class Reset(_Request):
    kind: Literal["reset"]
    row: int | None = None
    split: str | None = None


class Step(_Request):
    kind: Literal["step"]
    episode: str
    tool: str
    arguments: dict[str, Any] = {}


class Finish(_Request):
    kind: Literal["finish"]
    episode: str


Request = Describe | Reset | Step | Finish
_REQUEST: TypeAdapter[Request] = TypeAdapter(Annotated[Request, Field(discriminator="kind")])


def _parse(line: bytes) -> Request:
    try:
        return _REQUEST.validate_python(json.loads(line))
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"bad request: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    except (ValueError, RecursionError):
        raise UsageError("bad request: send one JSON object on each line.") from None


class Server:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._episodes: dict[str, AsyncEpisode] = {}

    async def converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """It reads on while a request is under way, since only reading shows that the client has gone."""
        lines, own = asyncio.Queue[bytes](), secrets.token_hex(16)
        answering = asyncio.create_task(self._answer_each(lines, writer, own))
        try:
            with contextlib.suppress(ConnectionError, ValueError):
                while (line := await reader.readline()) and lines.qsize() < MOST_WAITING:
                    lines.put_nowait(line)
        finally:
            answering.cancel()
            writer.close()
            await asyncio.gather(answering, return_exceptions=True)
            await self._release(own)

    async def _answer_each(self, lines: asyncio.Queue[bytes], writer: asyncio.StreamWriter, own: str) -> None:
        with contextlib.closing(writer):
            while True:
                try:
                    reply = encode("reply", **await self._answer(_parse(await lines.get()), own))
                except (UsageError, HarnessFailure, OSError) as error:
                    kind = "usage" if isinstance(error, UsageError) else "failure"
                    reply = encode(kind, message=str(error))
                writer.write(reply)
                await writer.drain()

    async def _release(self, own: str) -> None:
        for key in [key for key in self._episodes if key.startswith(own)]:
            await self._episodes.pop(key).close()

    async def _answer(self, request: Request, own: str) -> dict[str, Any]:
        pool = self._pool
        if isinstance(request, Describe):
            prompt = Path(agent.__file__).with_name("prompt.md").read_text(encoding="utf-8") + IN_A_SHIFT
            rows = await pool.rows(request.split)
            return {"rows": rows, "seed": pool.seed, "prompt": prompt, "tools": steps.offered()}
        if isinstance(request, Reset):
            await self._release(own)
            fresh = await pool.reset(request.row, split=request.split)
            self._episodes[key := own + secrets.token_hex(4)] = fresh
            return {"episode": key, "row": fresh.row, "brief": fresh.brief}
        if (episode := self._episodes.get(request.episode)) is None:
            raise UsageError("that episode is gone: the connection that reset it has closed, or reset again.")
        if isinstance(request, Step):
            text, refused = await steps.take_step(episode, request.tool, request.arguments)
            return {"text": text, "refused": refused, "done": episode.done}
        card = await episode.finish()
        return {
            "reward": reward(card),
            "error": card.reason if card.outcome == "error" else None,
            "record": episode.folder and str(episode.folder),
            "scorecard": card.model_dump(mode="json", exclude={"steps"}),
        }


@contextlib.contextmanager
def listening(path: Path) -> Iterator[socket.socket]:
    """Only its owner can connect. A socket that a killed pool left behind is replaced."""
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            if path.is_socket():
                with socket.socket(socket.AF_UNIX) as trial, contextlib.suppress(ConnectionRefusedError):
                    trial.connect(str(path))
                    raise UsageError(f"{path} is in use. Stop what serves it, or choose another --socket.")
                path.unlink()
            listener.bind(str(path))
        except OSError as error:
            raise UsageError(
                f"cannot listen on {path}: {error.strerror or error}. Give --socket a new, short path."
            ) from error
        try:
            os.chmod(path, 0o600)
            listener.listen(socket.SOMAXCONN)
            yield listener
        finally:
            path.unlink(missing_ok=True)


@contextlib.asynccontextmanager
async def serving(pool: Pool, listener: socket.socket) -> AsyncIterator[None]:
    server, conversations = Server(pool), set[asyncio.Task[None]]()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        conversations.add(task := asyncio.create_task(server.converse(reader, writer)))
        task.add_done_callback(conversations.discard)

    door = await asyncio.start_unix_server(
        accept, sock=listener, limit=LONGEST_MESSAGE, backlog=socket.SOMAXCONN
    )
    try:
        yield
    finally:
        door.close()
        for task in conversations:
            task.cancel()
        await asyncio.gather(*conversations, return_exceptions=True)
