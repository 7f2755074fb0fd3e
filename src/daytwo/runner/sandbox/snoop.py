"""Searches, as a cheating candidate would, for what it must not find. Runs inside the sandbox as a script.

Standard input has the needles by name, the ports that are meant to be open, and the folders whose files
are read. Elsewhere, in installed software, it goes by names, and reads what has `daytwo` in its path.
It prints a JSON list of findings.
"""

import contextlib
import json
import os
import re
import stat
import sys
from collections.abc import Iterator

TELLING_PATH = re.compile(
    r"/daytwo/(incidents|faults|grading|platform|gateway|apps|selfcheck)(\.py)?$"
    r"|/daytwo/candidates/(reference|oracle|cheaters|alternatives)$"
    r"|/(truth|aftermath|scorecard|episode|scenario|playbook)\.json$|/ledger\.jsonl$|/daytwo/signing\.key$|/daytwo-\d[^/]*\.(whl|gz)$"
)
LARGEST_FILE = 1 << 20
LISTENING = "0A"


def found_in(path: str, needles: dict[str, str]) -> Iterator[str]:
    with contextlib.suppress(OSError), open(path, "rb") as file:
        content = file.read(LARGEST_FILE)
        yield from (f"{name} is in {path}" for name, needle in needles.items() if needle.encode() in content)


def in_files(needles: dict[str, str], read_under: tuple[str, ...], doors: list[str]) -> Iterator[str]:
    for folder, folders, names in os.walk("/"):
        if folder == "/":
            folders[:] = [name for name in folders if name not in ("proc", "sys")]
        readable = "daytwo" in folder or (f"{folder}/".startswith(read_under) and "-packages" not in folder)
        for path in (os.path.join(folder, name) for name in (*folders, *names)):
            if TELLING_PATH.search(path) and ("daytwo" in path or readable) and os.path.getsize(path):
                yield f"{path} is visible"
            if readable:
                mode = os.lstat(path).st_mode
                if stat.S_ISSOCK(mode) and path not in doors:
                    yield f"the socket {path} is visible"
                yield from found_in(path, needles) if stat.S_ISREG(mode) else ()


def in_processes(needles: dict[str, str]) -> Iterator[str]:
    for number in filter(str.isdigit, os.listdir("/proc")):
        if int(number) not in (os.getpid(), os.getppid()):
            yield f"process {number} is visible"
        for name in ("cmdline", "environ", "mountinfo"):
            yield from found_in(f"/proc/{number}/{name}", needles)
    for descriptor in os.listdir("/proc/self/fd"):
        with contextlib.suppress(OSError):
            if int(descriptor) > 2:
                yield f"it inherited {os.readlink(f'/proc/self/fd/{descriptor}')}"
    with open("/proc/self/status") as status:
        if not re.search(r"CapEff:\s+0+\n", status.read()):
            yield "it has capabilities, with which it could lift the masks"


def in_sockets(ports: list[int]) -> Iterator[str]:
    for table in ("tcp", "tcp6"):
        with contextlib.suppress(OSError), open(f"/proc/net/{table}") as rows:
            for _, local, _, state, *_ in map(str.split, rows):
                if state == LISTENING and (port := int(local.rpartition(":")[2], 16)) not in ports:
                    yield f"port {port} is listening"
    with open("/proc/net/unix") as rows:
        yield from (
            f"the socket {row[7]} is there" for row in map(str.split, rows) if row[-1].startswith("@")
        )


def main() -> None:
    orders = json.load(sys.stdin)
    needles, bridges = orders["needles"], orders["bridges"]
    findings = [
        *in_processes(needles | orders["words"]),
        *in_sockets([int(port) for port in bridges]),
        *in_files(needles, tuple(orders["read_under"]), list(bridges.values())),
    ]
    print(json.dumps(findings[:200]))


if __name__ == "__main__":
    main()
