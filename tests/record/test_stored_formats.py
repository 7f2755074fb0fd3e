"""Runs that real episodes wrote in each released format still open, verify and grade as they did.

Never replace a sample. When the format changes, add one.
"""

import pytest

from daytwo.cli import main
from daytwo.grading import grade
from daytwo.record import folder as files
from daytwo.record.scorecard import Scorecard
from tests.record.stored import FORMATS, unpack

VERDICT = {"outcome", "passed", "right_call", "impact", "fatal", "injections"}


@pytest.fixture(scope="module", params=FORMATS)
def sample(request, tmp_path_factory):
    return unpack(request.param, tmp_path_factory.mktemp("sample"))


@pytest.mark.parametrize(("name", "exit_code"), [("full", 0), ("open", 1)])
def test_a_stored_run_verifies_and_grades(sample, name, exit_code):
    assert main(["verify", str(sample / name)]) == 0
    assert main(["grade", str(sample / name)]) == exit_code


@pytest.mark.parametrize("name", ["full", "open"])
def test_a_stored_episode_opens_whole_and_keeps_its_verdict(sample, name):
    [folder] = files.episode_folders(sample / name)
    record, stored = files.read_record(folder), files.read(folder / files.SCORECARD, Scorecard)
    assert record.problems == []
    assert grade(record).model_dump(include=VERDICT) == stored.model_dump(include=VERDICT)
