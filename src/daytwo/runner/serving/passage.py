"""Carries a request for an upgrade, as `kubectl exec` makes, to a gateway, and then the bytes both ways."""

import asyncio
import contextlib
import email
import ssl
from collections.abc import Mapping

from aiohttp import web
from yarl import URL

from daytwo.gateway.transports.upgrades import RawLine


async def carry(
    request: web.Request, url: URL, headers: Mapping[str, str], trust: ssl.SSLContext
) -> web.StreamResponse:
    """Raises OSError or EOFError if the gateway is gone. aiohttp's client upgrades only to WebSocket."""
    reader, writer = await asyncio.open_connection(url.host, url.port, ssl=trust)
    try:
        fields = [f"{name}: {value}" for name, value in headers.items()]
        head = [f"{request.method} {url.raw_path_qs} HTTP/1.1", f"Host: {url.authority}", *fields]
        writer.write("\r\n".join([*head, "Connection: Upgrade", "", ""]).encode(errors="replace"))
        status_line, _, rest = (await reader.readuntil(b"\r\n\r\n")).partition(b"\r\n")
        status, replied = int(status_line.split()[1]), email.message_from_bytes(rest)
        if status != 101:
            body = await reader.readexactly(int(replied.get("Content-Length", 0)))
            return web.Response(status=status, body=body, content_type=replied.get_content_type())
        line = RawLine(request, "", dict(replied.items()))
        await line.open()
        sending = asyncio.create_task(_up(line, writer))
        try:
            with contextlib.suppress(OSError):
                while data := await reader.read(1 << 16):
                    await line.write(data)
        finally:
            sending.cancel()
        return line.response
    finally:
        writer.transport.abort()


async def _up(line: RawLine, writer: asyncio.StreamWriter) -> None:
    with contextlib.suppress(OSError):
        while data := await line.read():
            writer.write(data)
            await writer.drain()
    writer.close()
