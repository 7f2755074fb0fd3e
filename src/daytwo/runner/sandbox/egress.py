"""The sandbox's way out: an HTTP proxy that refuses local addresses unless the user allows them."""

import asyncio
import contextlib
import functools
import ipaddress
import re
import socket
from collections.abc import AsyncIterator, Callable, Coroutine, Sequence
from urllib.parse import urlsplit

from daytwo.errors import UsageError
from daytwo.runner.sandbox.doors import PORTS, Doors

PATIENCE_S = 30.0
NAT64 = ipaddress.ip_network("64:ff9b::/96")
LOOPBACK = ("127.0.0.1", "localhost")
Place = tuple[str, int | None]
Handler = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Coroutine[None, None, None]]


def parse_place(text: str) -> Place:
    """HOST, HOST:PORT or a URL. With no port, every port is meant."""
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        if parts.hostname in LOOPBACK and ((parts.port or 0) < 1024 or parts.port in PORTS.values()):
            raise UsageError(
                f"--allow {text} needs a port from 1024 up, such as localhost:11434, "
                f"and not one of daytwo's own ({min(PORTS.values())} to {max(PORTS.values())})."
            )
        if parts.hostname and not re.search(r"\s", text):
            return parts.hostname, parts.port
    except ValueError:
        pass
    raise UsageError(f"{text!r} is not an address. Write it as HOST or HOST:PORT, such as localhost:11434.")


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    if isinstance(parsed, ipaddress.IPv6Address):
        embedded = ipaddress.IPv4Address(int(parsed) & 0xFFFFFFFF) if parsed in NAT64 else None
        parsed = parsed.ipv4_mapped or parsed.sixtofour or embedded or parsed
    return parsed.is_global and not parsed.is_multicast


def _is_this_machine(address: str) -> bool:
    """A machine's own public address is local too. Only such an address can be bound."""
    with socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET, socket.SOCK_DGRAM) as trial:
        try:
            trial.bind((address, 0))
        except OSError:
            return False
    return True


class RefusedError(Exception):
    """The first argument is the HTTP status line, the second what to tell the candidate."""


async def _dial(
    host: str, port: int, allowed: Sequence[Place]
) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    answers = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    failure: Exception = RefusedError(
        "403 Forbidden", f"{host} is a local address. To reach it, run daytwo with --allow {host}:{port}."
    )
    # The address that was checked is the one that is dialled, so a second DNS answer cannot slip past.
    for address in dict.fromkeys(str(answer[4][0]) for answer in answers):
        named = any(name in (host, address) and number in (None, port) for name, number in allowed)
        if named or (is_public(address) and not _is_this_machine(address)):
            try:
                return await asyncio.open_connection(address, port)
            except OSError as error:
                failure = error
    raise failure


def _read_request(head: bytes) -> tuple[str, int, bytes | None]:
    """Host and port, and for plain HTTP the head to pass on."""
    first, *headers = head.decode("latin-1").rstrip("\r\n").split("\r\n")
    method, target, version = first.split(" ")
    url = urlsplit(f"//{target}" if method == "CONNECT" else target)
    if not url.hostname:
        raise ValueError(target)
    if method == "CONNECT":
        return url.hostname, url.port or 443, None
    kept = [line for line in headers if not line.lower().startswith(("proxy-", "connection:"))]
    path = (url.path or "/") + (f"?{url.query}" if url.query else "")
    lines = [f"{method} {path} {version}", *kept, "Connection: close", "", ""]
    return url.hostname, url.port or 80, "\r\n".join(lines).encode("latin-1")


async def _pump(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError):
        while data := await reader.read(1 << 16):
            writer.write(data)
            await writer.drain()
        writer.write_eof()


async def _serve(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, allowed: Sequence[Place]
) -> None:
    try:
        async with asyncio.timeout(PATIENCE_S):
            host, port, head = _read_request(await reader.readuntil(b"\r\n\r\n"))
            far_reader, far_writer = await _dial(host, port, allowed)
    except RefusedError as error:
        status, text = error.args
    except (ValueError, EOFError, asyncio.LimitOverrunError):
        status, text = "400 Bad Request", "This is an HTTP proxy. Send CONNECT, or a request with a full URL."
    except OSError as error:
        status, text = "502 Bad Gateway", f"That address cannot be reached: {error or 'no answer'}."
    else:
        with contextlib.closing(far_writer):
            if head:
                far_writer.write(head)
            else:
                writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            await asyncio.gather(_pump(reader, far_writer), _pump(far_reader, writer))
        return
    body = f"{text}\n".encode()
    writer.write(
        f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\nConnection: close\r\n\r\n".encode() + body
    )


async def _forward(
    reader: asyncio.StreamReader, writer: asyncio.StreamWriter, place: tuple[str, int]
) -> None:
    with contextlib.suppress(OSError):
        far_reader, far_writer = await asyncio.open_connection(*place)
        with contextlib.closing(far_writer):
            await asyncio.gather(_pump(reader, far_writer), _pump(far_reader, writer))


@contextlib.asynccontextmanager
async def _serving(listener: socket.socket, serve: Handler) -> AsyncIterator[None]:
    connections: set[asyncio.Task[None]] = set()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(serve(reader, writer))
        connections.add(task)
        task.add_done_callback(connections.discard)
        task.add_done_callback(lambda _: writer.close())

    server = await asyncio.start_unix_server(accept, sock=listener)
    try:
        yield
    finally:
        server.close()
        for task in connections:
            task.cancel()


@contextlib.asynccontextmanager
async def ways_out(doors: Doors, allowed: Sequence[str]) -> AsyncIterator[None]:
    """The proxy, and a bridge for each allowed port of the host's loopback, which clients dial directly."""
    places = [parse_place(text) for text in allowed]
    async with contextlib.AsyncExitStack() as stack:
        if doors.sealed:
            await stack.enter_async_context(
                _serving(doors.open("egress"), functools.partial(_serve, allowed=places))
            )
            for port, host in {port: host for host, port in places if port and host in LOOPBACK}.items():
                forward = functools.partial(_forward, place=(host, port))
                await stack.enter_async_context(_serving(doors.open(str(port), port), forward))
        yield
