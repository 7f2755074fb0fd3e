"""The server's side of SPDY/3.1, as far as Kubernetes uses it: streams and pings, with no flow control."""

import contextlib
import struct
import zlib
from collections.abc import Callable

from daytwo.gateway import limits
from daytwo.gateway.transports.upgrades import Line, Stream

_SYN_STREAM, _SYN_REPLY, _RST_STREAM, _PING, _GOAWAY, _HEADERS = 1, 2, 3, 6, 7, 8
_CONTROL, _VERSION, _FIN, _REFUSED = 0x8000_0000, 3, 1, 3
_HEADER_BYTES = 16_000
_MOST_STREAMS = 4 * limits.TUNNELS

# The protocol fixes this dictionary, with which every block of headers is compressed.
_NAMES = (
    "options,head,post,put,delete,trace,accept,accept-charset,accept-encoding,accept-language,accept-ranges,"
    "age,allow,authorization,cache-control,connection,content-base,content-encoding,content-language,"
    "content-length,content-location,content-md5,content-range,content-type,date,etag,expect,expires,from,"
    "host,if-match,if-modified-since,if-none-match,if-range,if-unmodified-since,last-modified,location,"
    "max-forwards,pragma,proxy-authenticate,proxy-authorization,range,referer,retry-after,server,te,trailer,"
    "transfer-encoding,upgrade,user-agent,vary,via,warning,www-authenticate,method,get,status,200 OK,version,"
    "HTTP/1.1,url,public,set-cookie,keep-alive,origin"
)
_DICTIONARY = b"".join(struct.pack("!I", len(name)) + name.encode() for name in _NAMES.split(",")) + (
    b"100101201202205206300302303304305306307402405406407408409410411412413414415416417502504505"
    b"203 Non-Authoritative Information204 No Content301 Moved Permanently400 Bad Request401 Unauthorized"
    b"403 Forbidden404 Not Found500 Internal Server Error501 Not Implemented503 Service Unavailable"
    b"Jan Feb Mar Apr May Jun Jul Aug Sept Oct Nov Dec 00:00:00 Mon, Tue, Wed, Thu, Fri, Sat, Sun, GMT"
    b"chunked,text/html,image/png,image/jpg,image/gif,application/xml,application/xhtml+xml,text/plain,"
    b"text/javascript,publicprivatemax-age=gzip,deflate,sdchcharset=utf-8charset=iso-8859-1,utf-,*,enq=0."
)


def _frame(first_word: int, flags: int, body: bytes) -> bytes:
    return struct.pack("!II", first_word, flags << 24 | len(body)) + body


def _control(kind: int, body: bytes) -> bytes:
    return _frame(_CONTROL | _VERSION << 16 | kind, 0, body)


class SpdyStream(Stream):
    def __init__(
        self, line: Line, number: int, headers: dict[str, str], forget: Callable[[], object]
    ) -> None:
        super().__init__(lambda data: line.write(_frame(number, 0, data)))
        self._line, self._number, self._forget = line, number, forget
        self.headers = headers

    async def finish(self) -> None:
        self._forget()
        if not self.gone.is_set():
            self.lose()
            await self._line.write(_frame(self._number, _FIN, b""))


class Spdy:
    def __init__(self, line: Line, on_stream: Callable[[SpdyStream], None]) -> None:
        self._line, self._on_stream = line, on_stream
        self._streams: dict[int, SpdyStream] = {}
        self._held = bytearray()
        self._inflater = zlib.decompressobj(zdict=_DICTIONARY)
        self._deflater = zlib.compressobj(zdict=_DICTIONARY)

    async def listen(self) -> None:
        """Until the client leaves, or sends what is not SPDY."""
        try:
            with contextlib.suppress(EOFError, struct.error, zlib.error):
                while True:
                    first_word, second_word = struct.unpack("!II", await self._take(8))
                    body = await self._take(second_word & 0xFF_FFFF)
                    await self._handle(first_word, second_word >> 24, body)
        finally:
            for stream in self._streams.values():
                stream.lose()

    async def _take(self, count: int) -> bytes:
        while len(self._held) < count:
            if count > limits.STREAM_BYTES or not (data := await self._line.read()):
                raise EOFError
            self._held += data
        taken = bytes(self._held[:count])
        del self._held[:count]
        return taken

    async def _handle(self, first_word: int, flags: int, body: bytes) -> None:
        if not first_word & _CONTROL:
            if stream := self._streams.get(first_word):
                stream.feed(body)
                if flags & _FIN:
                    stream.end()
            return
        kind = first_word & 0xFFFF
        if kind == _GOAWAY or first_word >> 16 & 0x7FFF != _VERSION:
            raise EOFError
        number = struct.unpack_from("!I", body)[0] & ~_CONTROL
        if kind == _SYN_STREAM:
            await self._accept(number, self._headers(body[10:]), flags)
        elif kind == _HEADERS:
            self._headers(body[4:])  # Every block must pass through the one inflater.
        elif kind == _RST_STREAM and number in self._streams:
            self._streams.pop(number).lose()
        elif kind == _PING:
            await self._line.write(_control(_PING, body))

    async def _accept(self, number: int, headers: dict[str, str], flags: int) -> None:
        if number in self._streams:
            raise EOFError
        if len(self._streams) >= _MOST_STREAMS:
            return await self._line.write(_control(_RST_STREAM, struct.pack("!II", number, _REFUSED)))
        no_headers = self._deflater.compress(bytes(4)) + self._deflater.flush(zlib.Z_SYNC_FLUSH)
        await self._line.write(_control(_SYN_REPLY, struct.pack("!I", number) + no_headers))
        stream = SpdyStream(self._line, number, headers, lambda: self._streams.pop(number, None))
        self._streams[number] = stream
        if flags & _FIN:
            stream.end()
        return self._on_stream(stream)

    def _headers(self, compressed: bytes) -> dict[str, str]:
        block = self._inflater.decompress(compressed, _HEADER_BYTES)
        if self._inflater.unconsumed_tail:
            raise EOFError
        texts, at = [], 4
        for _ in range(2 * struct.unpack_from("!I", block)[0]):
            (length,) = struct.unpack_from("!I", block, at)
            texts.append(block[at + 4 : at + 4 + length].decode(errors="replace"))
            at += 4 + length
        return dict(zip(texts[::2], texts[1::2], strict=True))
