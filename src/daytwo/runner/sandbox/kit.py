"""The folder that a candidate is given: its tools, a copy of daytwo that holds only the client, its state."""

import os
import shlex
import shutil
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

import daytwo
from daytwo.platform.programs.prefix import Programs

PACKAGE = Path(daytwo.__file__).resolve().parent
CLIENT = ("__main__", "errors", "protocol", "cli.parser", "cli.pipes", "cli.call", "cli.mcp")
_START = f'{shlex.quote(sys.executable)} -P -m daytwo "$@"'


class Kit:
    def __init__(self, root: Path, programs: Programs, modules: Iterable[str] = ()) -> None:
        self.root = root
        self.bin, self.lib, self.state = root / "bin", root / "lib", root / "state"
        self.kubeconfig, self.warden = root / "kubeconfig", root / "warden.py"
        self.service_account = root / "serviceaccount"
        for place in (self.bin, self.state, self.service_account):
            place.mkdir(parents=True)
        self.blank = root / "blank"
        """What a masked file is covered with."""
        self.blank.touch()
        for tool in ("kubectl", "git"):
            (self.bin / tool).symlink_to(programs.path(tool))
        self._launcher = self.bin / "daytwo"
        self._launcher.write_text(f"#!/bin/sh\nexec {_START}\n")
        self._launcher.chmod(0o755)
        shutil.copy(Path(__file__).with_name("warden.py"), self.warden)
        for module in (*CLIENT, *modules):
            self._copy(module.split("."))

    def allow_rca(self) -> None:
        """Pass `daytwo rca` on to the whole installation, which the copy hides from a user's own shell."""
        libraries = shlex.quote(os.environ.get("PYTHONPATH", ""))
        self._launcher.write_text(
            f'#!/bin/sh\n[ "$1" = rca ] && export PYTHONPATH={libraries}\nexec {_START}\n'
        )

    def _copy(self, parts: list[str]) -> None:
        for depth in range(len(parts)):
            self._copy_file(Path(*parts[:depth], "__init__.py"))
        name = Path(*parts)
        if (PACKAGE / name).is_dir():
            shutil.copytree(PACKAGE / name, self.lib / "daytwo" / name, dirs_exist_ok=True)
        else:
            self._copy_file(name.with_suffix(".py"))

    def _copy_file(self, name: Path) -> None:
        """With its bytecode, which stays valid because the copy keeps the time of the source."""
        source = PACKAGE / name
        for file in (source, *source.parent.glob(f"__pycache__/{name.stem}.*.pyc")):
            copy = self.lib / "daytwo" / file.relative_to(PACKAGE)
            if file.exists() and not copy.exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, copy)

    def variables(self, seen_at: Path, environment: Mapping[str, str]) -> dict[str, str]:
        """What points a candidate with this environment to the kit, which it sees at `seen_at`."""
        libraries = filter(None, [str(seen_at / self.lib.name), environment.get("PYTHONPATH")])
        return {
            "PATH": f"{seen_at / self.bin.name}:{environment.get('PATH', os.defpath)}",
            "PYTHONPATH": ":".join(libraries),
            "KUBECONFIG": str(seen_at / self.kubeconfig.name),
            "KUBECACHEDIR": str(seen_at / self.state.name / ".kube-cache"),
            "DAYTWO_STATE_DIR": str(seen_at / self.state.name),
        }

    def write_kubeconfig(self, text: str) -> None:
        self.kubeconfig.touch(mode=0o600)
        self.kubeconfig.write_text(text)
