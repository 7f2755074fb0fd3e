"""Prometheus' and Jaeger's pages, served so that a browser asks nothing of any other host."""

import re
from importlib import resources

from aiohttp import web

_POLICY = {"Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"}
# The packaged Prometheus is built without its own pages.
PROMETHEUS_FILES = {
    "/graph": (__package__, "prometheus_page/graph.html", "text/html"),
    "/query": (__package__, "prometheus_page/graph.html", "text/html"),
    "/static/graph.js": (__package__, "prometheus_page/graph.js", "text/javascript"),
    "/static/plotly.min.js": ("plotly", "package_data/plotly.min.js", "text/javascript"),
}
_OUTSIDE_FONT = re.compile(rb"@font-face\s*\{[^{}]*url\(\W?(?:https?:)?//[^{}]*\}")
_ICON = re.compile(rb'content:"\\(E[0-9A-F]{3})"')
_SIGNS = {
    "▴": "E607 E61E",
    "▾": "E606 E61D",
    "▸": "E61F E617",
    "◂": "E620 E618",
    "✕": "E633 E62E E69F",
    "✓": "E632 E630",
    "⚠": "E997 E62C",
    "⌕": "E670",
    "◌": "E64D",
    "?": "E63B",
    "+": "E627 E910",
    "⧉": "E648",
    "↗": "E65B",
}
"""Ordinary characters for the icons of the font that Jaeger's page would fetch, by their codes in it."""


def _sign_for(icon: re.Match[bytes]) -> bytes:
    sign = next((sign for sign, codes in _SIGNS.items() if icon[1].decode() in codes.split()), "•")
    return rb'content:"\%X"' % ord(sign)


def for_prometheus(path: str) -> web.Response:
    package, name, kind = PROMETHEUS_FILES[path]
    kept = {"Cache-Control": "max-age=3600"} if package == "plotly" else {}
    body = resources.files(package).joinpath(name).read_bytes()
    return web.Response(body=body, content_type=kind, charset="utf-8", headers=_POLICY | kept)


def relayed(status: int, kind: str, body: bytes, prefix: str) -> web.Response:
    """One of the program's own files."""
    if kind.startswith("text/html"):
        body = body.replace(b'<base href="/"', f'<base href="{prefix}/"'.encode())
    elif kind.startswith("text/css") and _OUTSIDE_FONT.search(body):
        body = _ICON.sub(_sign_for, _OUTSIDE_FONT.sub(b"", body))
    return web.Response(status=status, body=body, headers={"Content-Type": kind, **_POLICY})
