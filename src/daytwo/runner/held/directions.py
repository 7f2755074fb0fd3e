"""Tells a person how to reach a gateway: what to export, the MCP configuration, and the links."""

import contextlib
import json
import os
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from string import Template

from daytwo.errors import UsageError
from daytwo.record import places

PAGES = Path(__file__).parent / "pages"
HEADING = "# Written by daytwo.\n"
SEARCH_PATHS = ("PATH", "PYTHONPATH")


def exports(environment: Mapping[str, str]) -> str:
    """For a POSIX shell. Our folder goes in front of that shell's own search paths."""
    lines = [
        f'export {name}={shlex.quote(value.partition(":")[0])}"${{{name}:+:${name}}}"'
        if name in SEARCH_PATHS
        else f"export {name}={shlex.quote(value)}"
        for name, value in environment.items()
    ]
    return "\n".join(lines)


def check_writable(path: Path | None, run: Path | None) -> None:
    if path is None:
        return
    places.refuse_a_record(path, [run] if run else [])
    if not os.access(path.parent, os.W_OK) or path.is_dir():
        raise UsageError(f"cannot write {path}. Name a file in a folder that you can write.")
    if path.exists() and not HEADING.encode().startswith(path.read_bytes()[: len(HEADING)]):
        raise UsageError(f"{path} exists, and daytwo did not write it. Name a new file.")


def write_private(path: Path, text: str) -> None:
    """It appears whole, and only its owner can read it."""
    draft = path.with_name(f".{path.name}.draft")
    with open(draft, "w", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text)
    draft.replace(path)


@contextlib.contextmanager
def saved(environment: Mapping[str, str], path: Path) -> Iterator[Path]:
    write_private(path, f"{HEADING}{exports(environment)}\n")
    try:
        yield path.absolute()
    finally:
        path.unlink(missing_ok=True)


def mcp_configuration(environment: Mapping[str, str]) -> str:
    headers = {"Authorization": f"Bearer {environment['DAYTWO_TOKEN']}"}
    server = {"type": "http", "url": environment["DAYTWO_MCP_URL"], "headers": headers}
    return json.dumps({"mcpServers": {"daytwo": server}})


def page(name: str, environment: Mapping[str, str], **more: str) -> str:
    return Template((PAGES / name).read_text(encoding="utf-8")).substitute(
        environment,
        exports=exports(environment),
        mcp=mcp_configuration(environment),
        **more,
    )
