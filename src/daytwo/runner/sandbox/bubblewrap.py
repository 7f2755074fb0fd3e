"""Turns a view of the host's files into bubblewrap's arguments, and tries whether it works here."""

import functools
import subprocess
from pathlib import Path

from daytwo.platform.host import isolation
from daytwo.platform.programs.prefix import Programs
from daytwo.runner.sandbox import service_account
from daytwo.runner.sandbox.doors import KIT
from daytwo.runner.sandbox.kit import Kit
from daytwo.runner.sandbox.view import View, within

TEMPORARY_BYTES = 4 << 30
# Root keeps its capabilities unless told otherwise, and could then unmount the masks.
APART = ("--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--die-with-parent", "--new-session")


@functools.cache
def _trial(bwrap: Path, *arguments: str) -> str | None:
    """What bubblewrap says against these arguments, if anything."""
    command = [str(bwrap), *APART, "--ro-bind", "/", "/", "--proc", "/proc", *arguments, "/bin/sh", "-c", ":"]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    return (result.stderr.strip() or f"status {result.returncode}") if result.returncode else None


def refusal(programs: Programs) -> str | None:
    """Why candidates cannot be sealed on this machine, with the fix."""
    if reason := isolation.refusal():
        return reason
    if complaint := _trial(programs.path("bwrap")):
        return (
            f"the sandbox cannot start here ({complaint}). In Docker, add --security-opt seccomp=unconfined "
            "--security-opt apparmor=unconfined --security-opt systempaths=unconfined."
        )
    return None


def _discarding_writes(bwrap: Path, path: Path) -> tuple[str, ...]:
    """An overlay, or read-only where there can be none: before Linux 5.11, or over other mounts."""
    overlay = ("--overlay-src", str(path), "--tmp-overlay", str(path))
    return overlay if path.is_dir() and not _trial(bwrap, *overlay) else ("--ro-bind", str(path), str(path))


def _as_in_a_pod(view: View, kit: Kit) -> list[str | Path]:
    """Where the view has the host's link from /var/run to /run, bubblewrap cannot mount through it."""
    run = Path("/var/run")
    is_the_hosts = run in view.links or within(run, [*view.software, *view.working])
    place = (run.resolve() if is_the_hosts else run) / service_account.FOLDER.relative_to(run)
    return ["--ro-bind", kit.service_account, place]


def arguments_for(view: View, kit: Kit, programs: Programs) -> list[str]:
    """Later mounts cover earlier ones: empty places, the view, masks, exceptions, the kit."""
    bwrap = programs.path("bwrap")
    words: list[str | Path] = [*APART, "--as-pid-1", "--hostname", "workstation"]
    words += ["--proc", "/proc", "--dev", "/dev"]
    for place in dict.fromkeys([Path("/tmp"), Path("/var/tmp"), Path.home()]):
        if place != Path("/") and not within(place, view.software):
            words += ["--size", str(TEMPORARY_BYTES), "--tmpfs", place]
    for path in sorted([*view.software, *view.working]):
        words += _discarding_writes(bwrap, path) if path in view.working else ["--ro-bind", path, path]
    for link, target in view.links.items():
        words += ["--symlink", target, link]
    for path in sorted(view.masked.hidden):
        words += ["--tmpfs", path] if path.is_dir() else ["--ro-bind", kit.blank, path]
    for path in view.named:
        words += _discarding_writes(bwrap, path)
    for path in sorted(view.masked.packages):
        words += ["--ro-bind", kit.lib / "daytwo", path]
    words += ["--ro-bind", programs.prefix, programs.prefix]
    words += ["--ro-bind", kit.root, KIT, "--bind", kit.state, KIT / kit.state.name]
    words += _as_in_a_pod(view, kit)
    words += ["--dir", view.directory, "--chdir", view.directory]
    return [str(word) for word in words]
