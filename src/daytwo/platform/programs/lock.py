"""The exact packages that are installed. `python -m daytwo.platform.programs.lock` solves the pins anew."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from daytwo.platform.programs.catalogue import PINS

FILE = Path(__file__).with_name("lock.json")
CHANNEL = "conda-forge"
OLDEST_GLIBC = "2.17"
UNUSED = {"kubernetes-node"}
"""A dependency of the server's package. The node agent takes the kubelet's place."""


class Package(NamedTuple):
    name: str
    version: str
    build: str
    subdir: str
    extension: str
    sha256: str

    @property
    def file_name(self) -> str:
        return f"{self.name}-{self.version}-{self.build}{self.extension}"


def packages() -> list[Package]:
    return [Package(**row) for row in json.loads(FILE.read_text("utf-8"))]


def digest(some: Iterable[Package]) -> str:
    return hashlib.sha256("".join(package.sha256 for package in some).encode()).hexdigest()[:8]


def builds() -> dict[str, str]:
    """What a record says of them: each program's build, and one digest for all that they depend on."""
    pinned, locked = {pin.split()[0] for pin in PINS}, packages()
    named = {each.name: f"{each.version}={each.build}" for each in locked if each.name in pinned}
    return named | {"libraries": digest(each for each in locked if each.name not in pinned)}


async def _solve() -> list[Package]:
    import rattler

    from daytwo.platform.programs import mirrors

    system = [("__glibc", OLDEST_GLIBC), ("__linux", "4.18"), ("__unix", "0")]
    records = await rattler.solve(
        [CHANNEL],
        PINS,
        gateway=rattler.Gateway.from_config(mirrors.configuration()),
        platforms=["linux-64", "noarch"],
        virtual_packages=[
            rattler.GenericVirtualPackage(
                rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
            )
            for name, version in system
        ],
    )
    return sorted(
        Package(
            each.name.normalized,
            str(each.version),
            str(each.build),
            each.subdir,
            ".conda" if each.file_name.endswith(".conda") else ".tar.bz2",
            (each.sha256 or b"").hex(),
        )
        for each in records
        if each.name.normalized not in UNUSED
    )


if __name__ == "__main__":
    import asyncio

    rows = (json.dumps(package._asdict()) for package in asyncio.run(_solve()))
    FILE.write_text("[\n" + ",\n".join(rows) + "\n]\n", "utf-8")
