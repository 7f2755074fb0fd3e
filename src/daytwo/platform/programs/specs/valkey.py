"""Valkey, whose streams are the queues."""

from __future__ import annotations

from typing import TYPE_CHECKING

from daytwo.platform.programs.layout import Layout
from daytwo.platform.programs.server import Server
from daytwo.platform.programs.spec import Store

if TYPE_CHECKING:
    import aiohttp

    from daytwo.platform.profile import Profile

PORT = 26446


def url(site: Layout) -> str:
    return f"redis://:{site.passwords['valkey']}@{site.host}:{PORT}"


def _command(site: Layout, profile: Profile) -> Server:
    settings = site.folder("valkey") / "valkey.conf"
    settings.write_text(
        f"bind {site.host}\nport {PORT}\nrequirepass {site.passwords['valkey']}\n"
        'save ""\nappendonly yes\nappendfsync no\n'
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
    log_time=(r"\d\d [A-Z][a-z]{2} \d{4} \d\d:\d\d:\d\d\.\d{3}", "%d %b %Y %H:%M:%S"),
)
