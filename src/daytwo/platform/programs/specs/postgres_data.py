"""Gives each world a fresh Postgres data folder, copied from a template that `initdb` made once."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

from daytwo.platform.errors import WorldError
from daytwo.platform.programs.prefix import Programs

FILES = Path(__file__).parent / "files"


def _give(folder: Path, user: int | None) -> None:
    if user is not None:
        for place, _, names, descriptor in os.fwalk(folder):
            os.chown(place, user, user)
            for name in names:
                os.chown(name, user, user, dir_fd=descriptor)


def _initialise(programs: Programs, data: Path, user: int | None) -> None:
    options = "-U admin --no-sync --no-locale -E UTF8 --wal-segsize=1 --no-data-checksums"
    steps = (
        ([str(programs.path("initdb")), "-D", str(data), *options.split()], ""),
        (
            [str(programs.path("postgres")), "--single", "-D", str(data), "postgres"],
            # It is a third of the files that every world copies, and nothing uses it.
            "ALTER DATABASE template0 IS_TEMPLATE false\nDROP DATABASE template0\n",
        ),
    )
    for command, script in steps:
        try:
            done = subprocess.run(
                command, input=script, capture_output=True, text=True, user=user, cwd="/", env={}, check=False
            )
        except PermissionError as error:
            raise WorldError(
                f"Postgres cannot run as root, and other users cannot enter {programs.prefix}. "
                "Set DAYTWO_CACHE_DIR to a folder that they can, such as /var/cache/daytwo."
            ) from error
        if done.returncode:
            raise WorldError(f"{Path(command[0]).name} failed:\n{done.stderr[-1500:]}")


def prepare(programs: Programs, folder: Path, user: int | None) -> None:
    template, data = programs.prefix / "postgres-empty", folder / "data"
    if template.exists() and os.access(template, os.R_OK | os.X_OK):
        shutil.copytree(template, data, copy_function=shutil.copyfile)
    else:
        _give(folder, user)
        _initialise(programs, data, user)
        draft = template.with_name(f"{template.name}.{folder.parent.parent.name}")
        # Another world may win this race, or the cache may be read-only. Either way this one has its data.
        with contextlib.suppress(OSError):
            shutil.copytree(data, draft).rename(template)
        shutil.rmtree(draft, ignore_errors=True)
    for name in ("postgresql.conf", "pg_hba.conf"):
        shutil.copyfile(FILES / name, data / name)
    _give(folder, user)
