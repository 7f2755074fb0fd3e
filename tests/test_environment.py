"""`bin/environment`, on a project that needs no registry."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = """
[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""
BACKEND = """
import zipfile

FILES = {
    "METADATA": "Metadata-Version: 2.1\\nName: tiny\\nVersion: 1\\n",
    "WHEEL": "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n",
    "RECORD": "",
}

def build_editable(folder, *_, **__):
    name = "tiny-1-py3-none-any.whl"
    with zipfile.ZipFile(f"{folder}/{name}", "w") as wheel:
        wheel.writestr("tiny.py", "")
        for file, text in FILES.items():
            wheel.writestr(f"tiny-1.dist-info/{file}", text)
    return name
"""


@pytest.mark.skipif(not shutil.which("flock"), reason="needs flock")
def test_commands_that_start_together_in_a_fresh_clone_install_once(tmp_path):
    for folder in ("bin", "src"):
        (tmp_path / folder).mkdir()
    script = shutil.copy(Path(__file__).parents[1] / "bin/environment", tmp_path / "bin")
    (tmp_path / "pyproject.toml").write_text(PROJECT)
    (tmp_path / "backend.py").write_text(BACKEND)
    settings = os.environ | {"PYTHON": sys.executable, "PIP_NO_INDEX": "1"}
    started = [subprocess.Popen([script], env=settings, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    said = "".join(each.communicate()[1] for each in started)
    assert [each.returncode for each in started] == [0, 0], said
    assert said.count("Installing daytwo") == 1
    assert subprocess.call([tmp_path / ".venv/bin/python", "-c", "import tiny"]) == 0
