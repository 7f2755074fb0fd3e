"""What a node needs to run a candidate when it shares no disk with the caller."""

import dataclasses
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from daytwo import __version__
from daytwo.incidents.catalogue import FILES_VARIABLE
from daytwo.incidents.generator import ids
from daytwo.llm import upstreams
from daytwo.llm.providers import PROVIDERS
from daytwo.runner.planning.jobs import Candidate

LARGEST_FILE = 16 << 20
SENT_VARIABLES = (
    FILES_VARIABLE,
    ids.FILES_VARIABLE,
    upstreams.KEY_VARIABLE,
    upstreams.PRICE_VARIABLE,
    *upstreams.URL_VARIABLES.values(),
    *(str(provider.key_variable) for provider in PROVIDERS.values()),
)


@dataclass(frozen=True)
class Parcel:
    version: str
    python: str
    directory: Path
    files: dict[str, bytes] = dataclasses.field(repr=False)
    """Those that the command names, by the word that names them."""
    variables: dict[str, str] = dataclasses.field(repr=False)

    @classmethod
    def pack(cls, candidate: Candidate) -> "Parcel":
        named = [word for word in candidate.command if word != sys.executable and os.path.isfile(word)]
        files = {word: Path(word).read_bytes() for word in named if os.path.getsize(word) <= LARGEST_FILE}
        settings = {name: os.environ[name] for name in SENT_VARIABLES if name in os.environ}
        return cls(__version__, sys.executable, Path.cwd(), files, settings)

    def unpack(self, candidate: Candidate, spare: Path) -> Candidate:
        """Settles this process in, and returns the candidate as it is started here.

        The caller's working folder is used where the node has it. Files that the node lacks go under `spare`.
        """
        os.environ.update(self.variables)
        os.chdir(self.directory if self.directory.is_dir() else spare)
        moved = {} if shutil.which(self.python) else {self.python: sys.executable}
        for word, content in self.files.items():
            if not (os.path.isfile(word) and Path(word).read_bytes() == content):
                copy = spare / os.path.normpath(self.directory / word).lstrip("/")
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(content)
                copy.chmod(0o755)
                moved[word] = str(copy)
        if candidate.modules:
            moved[self.python] = sys.executable
        return dataclasses.replace(
            candidate, command=tuple(moved.get(word, word) for word in candidate.command)
        )
