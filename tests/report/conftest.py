import contextlib
import threading

import pytest

from daytwo.cli import main
from daytwo.report.viewer.library import Library
from daytwo.report.viewer.server import Viewer
from tests.grading.records import write_run
from tests.report import stories
from tests.report.runs import HOSTILE


@pytest.fixture
def mixed_run(tmp_path):
    """A right call with a model's transcript, a false recovery and a fatal failure."""
    folders = write_run(tmp_path / "mixed", stories.right(), stories.false_recovery(), stories.wrong_target())
    stories.add_model(folders[0])
    return tmp_path / "mixed"


@pytest.fixture
def hostile_run(tmp_path):
    [folder] = write_run(tmp_path / "hostile", stories.hostile())
    stories.add_model(folder, HOSTILE)
    return tmp_path / "hostile"


@pytest.fixture
def bench_report(tmp_path):
    """A real RCA benchmark run of one scenario, with its organisation kept in rca.db beside it."""
    options = [f"--db={tmp_path / 'rca.db'}", f"--json={tmp_path / 'bench.json'}"]
    assert main(["rca", "bench", "--only", "s01", "--keep", *options]) == 0
    return tmp_path / "bench.json"


@pytest.fixture
def serve():
    with contextlib.ExitStack() as running:

        def start(*places, database=None):
            viewer = running.enter_context(Viewer(Library(places, database)))
            threading.Thread(target=viewer.serve_forever, args=[0.01], daemon=True).start()
            running.callback(viewer.shutdown)
            return viewer

        yield start
