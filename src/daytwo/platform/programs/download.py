"""Installs the locked packages. It is a process of its own, since nothing else can stop a download."""

import asyncio
import json
import os
import shutil
import sys
from pathlib import Path

import rattler

from daytwo.errors import UsageError
from daytwo.platform.host import isolation
from daytwo.platform.programs import installation, lock, mirrors, toolbox
from daytwo.platform.programs.prefix import COMPLETE


def _record(package: lock.Package) -> rattler.RepoDataRecord:
    described = rattler.PackageRecord(
        package.name,
        package.version,
        rattler.BuildString(package.build),
        0,
        package.subdir,
        sha256=bytes.fromhex(package.sha256),
    )
    url = f"{mirrors.channel_url()}/{package.subdir}/{package.file_name}"
    return rattler.RepoDataRecord(described, package.file_name, url, mirrors.channel_url())


def _install(prefix: Path, downloads: Path, progress: bool) -> None:
    installing = rattler.install(
        [_record(package) for package in lock.packages()],
        prefix,
        client=mirrors.client(),
        cache_dir=downloads,
        execute_link_scripts=False,
        show_progress=progress,
    )
    try:
        asyncio.run(installing)
    except Exception as error:
        raise UsageError(
            f"cannot fetch the programs from conda-forge: {mirrors.without_credentials(error)}\n"
            "Check the network and the disk, then run the command again; what has arrived is kept. "
            "docs/install.md says how to name a mirror."
        ) from error


def fetch(progress: bool) -> None:
    """An interrupted install starts clean, from the packages that had arrived whole."""
    prefix, downloads = installation.prefix(), installation.cache_dir() / "downloads"
    with installation.locked():
        if installation.installed():
            return
        shutil.rmtree(prefix, ignore_errors=True)
        _install(prefix, downloads / "packages", progress)
        try:
            toolbox.assemble(prefix)
        except (OSError, KeyError) as error:
            raise UsageError(
                f"cannot lay out the pods' tools in {prefix}: {error!r}. They need `ldd`, the GNU C library "
                "and room on the disk."
            ) from error
        draft = prefix / f"{COMPLETE}.draft"
        draft.write_text(json.dumps(lock.builds(), indent=1, sort_keys=True))
        draft.replace(prefix / COMPLETE)
        shutil.rmtree(downloads, ignore_errors=True)


def main(progress: bool) -> None:
    """It prints why it failed, for its parent to raise."""
    isolation.die_with_parent()
    try:
        fetch(progress)
    except (UsageError, OSError) as error:
        print(error, flush=True)
        os._exit(2)  # Other downloads may be under way.
    sys.stderr.flush()
    os._exit(0)
