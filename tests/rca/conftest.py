import io
import json
import sys
from dataclasses import dataclass

import pytest

from daytwo.cli import main


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def _own_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("DAYTWO_RCA_DB", str(tmp_path / "data" / "rca.db"))
    for name in ("RCA", "ANTHROPIC", "OPENAI", "GEMINI", "GOOGLE_GEMINI"):
        monkeypatch.delenv(f"{name}_API_KEY", raising=False)
        monkeypatch.delenv(f"{name}_BASE_URL", raising=False)


@pytest.fixture
def rca(capsys, monkeypatch):
    """Runs `daytwo rca ARGUMENTS` in this process."""

    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        code = main(["rca", *map(str, arguments)])
        return Ran(code, *capsys.readouterr())

    return run
