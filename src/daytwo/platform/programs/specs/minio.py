"""MinIO, the object store."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from daytwo.platform.programs.layout import Layout
from daytwo.platform.programs.server import Server
from daytwo.platform.programs.spec import Store, go_server

if TYPE_CHECKING:
    import aiohttp

    from daytwo.platform.profile import Profile

PORT, CONSOLE_PORT = 26447, 26448


def root(site: Layout) -> tuple[str, str]:
    """The harness's access key and secret."""
    return "admin", site.passwords["s3 admin"]


def bucket_folder(site: Layout, profile: Profile) -> Path:
    return site.folder("minio") / "data" / profile.bucket


def _command(site: Layout, profile: Profile) -> Server:
    bucket_folder(site, profile).mkdir(parents=True)
    user, password = root(site)
    return go_server(
        site,
        "minio",
        "minio",
        "server",
        "data",
        "--quiet",
        f"--address={site.host}:{PORT}",
        f"--console-address={site.host}:{CONSOLE_PORT}",
        MINIO_ROOT_USER=user,
        MINIO_ROOT_PASSWORD=password,
        GOGC="200",
        MINIO_BROWSER="off",
        MINIO_UPDATE="off",
        MINIO_CALLHOME_ENABLE="off",
        MINIO_API_ODIRECT="off",
        MINIO_CI_CD="on",  # Lets it use a folder on the root disk, and keeps its buffers small.
    )


async def _answers(site: Layout, http: aiohttp.ClientSession) -> bool:
    async with http.get(f"{site.url(PORT)}/minio/health/cluster") as reply:
        return reply.ok


SPEC = Store(
    name="minio",
    pin="minio-server 2025.1.20.*",
    ports=(PORT, CONSOLE_PORT),
    command=_command,
    answers=_answers,
    is_needed=lambda profile: profile.bucket,
    image="minio/minio:2025.1",
    app="minio",
    room_bytes=16 << 20,
    port_in_pod=9000,
)
