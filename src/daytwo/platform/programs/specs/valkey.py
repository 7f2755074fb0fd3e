"""Valkey, whose streams are the queues."""

from __future__ import annotations

from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

from daytwo.platform.programs.layout import Layout
from daytwo.platform.programs.server import Server
from daytwo.platform.programs.spec import Store

if TYPE_CHECKING:
    import aiohttp

    from daytwo.platform.profile import Profile

PORT = 26446
APPLICATION_RIGHTS = (
    "~[^!]* &* +@all -@admin -@dangerous -@scripting +keys +flushall +flushdb +info +role "
    "+client|list +config|get +slowlog|get +slowlog|len +latency|latest"
)
"""Anything on keys, but for those that begin like the audit stream. Nothing on the server, which a script
could block."""


def url(site: Layout) -> str:
    """For the harness."""
    return f"redis://admin:{site.passwords['valkey admin']}@{site.host}:{PORT}"


def _command(site: Layout, profile: Profile) -> Server:
    settings = site.folder("valkey") / "valkey.conf"
    settings.write_text(
        Template((Path(__file__).parent / "files" / "valkey.conf").read_text()).substitute(
            host=site.host,
            port=PORT,
            admin_password=site.passwords["valkey admin"],
        )
    )
    return Server([site.programs.path("valkey-server"), settings], site.folder("valkey"))


async def _answers(site: Layout, http: aiohttp.ClientSession) -> bool:
    import valkey.asyncio

    try:
        async with valkey.asyncio.Valkey.from_url(url(site), socket_timeout=None) as client:
            return bool(await client.ping())
    except valkey.ConnectionError:
        return False


SPEC = Store(
    name="valkey-server",
    pin="valkey-server 9.*",
    ports=(PORT,),
    command=_command,
    answers=_answers,
    is_needed=lambda profile: profile.queues,
    image="valkey/valkey:9",
    app="valkey",
    room_bytes=8 << 20,
    port_in_pod=6379,
    log_time=(r"\d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d\.\d{3}", "%d %b %Y %H:%M:%S"),
)
