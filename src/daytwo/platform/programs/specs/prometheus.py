"""Prometheus: the world's own, and a second in which changed alert rules are replayed."""

from __future__ import annotations

import json
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from daytwo.platform.programs.layout import Layout
from daytwo.platform.programs.server import Server
from daytwo.platform.programs.spec import Daemon, go_server

if TYPE_CHECKING:
    import aiohttp


PORT, REPLAY_PORT = 26449, 26455
FOLDER, REPLAY_FOLDER = "prometheus", "alert-replay"
NO_RULES = "groups: []\n"
FILES = Path(__file__).parent / "files"


def url(site: Layout, port: int = PORT) -> str:
    return site.url(port, f"world:{site.passwords['prometheus']}")


def rules_file(site: Layout, place: str = FOLDER) -> Path:
    return site.folder(place) / "rules.yaml"


def command(site: Layout, place: str = FOLDER, port: int = PORT) -> Server:
    import bcrypt

    folder = site.folder(place)
    hashed = bcrypt.hashpw(site.passwords["prometheus"].encode(), bcrypt.gensalt(4)).decode()
    (folder / "web.yaml").write_text(json.dumps({"basic_auth_users": {"world": hashed}}))
    shutil.copyfile(FILES / "prometheus.yaml", folder / "prometheus.yaml")
    rules_file(site, place).write_text(NO_RULES)
    return go_server(
        site,
        "prometheus",
        place,
        "--config.file=prometheus.yaml",
        "--web.config.file=web.yaml",
        f"--web.listen-address={site.host}:{port}",
        "--web.enable-remote-write-receiver",
        "--web.enable-lifecycle",
        "--query.timeout=15s",
        "--query.max-samples=2000000",
        # Hours of world time pass in seconds, and must not be compacted while they are read.
        "--storage.tsdb.min-block-duration=1y",
        "--storage.tsdb.max-block-duration=1y",
        "--log.level=warn",
        GOGC="50",
    )


async def answers(site: Layout, http: aiohttp.ClientSession, port: int = PORT) -> bool:
    async with http.get(f"{url(site, port)}/-/ready") as reply:
        return reply.ok


SPEC = Daemon(
    name="prometheus", pin="prometheus 2.34.*", ports=(PORT, REPLAY_PORT), command=command, answers=answers
)
