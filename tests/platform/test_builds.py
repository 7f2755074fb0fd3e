"""What a commit to a service's folder builds, and what it does not."""

import pytest

from daytwo.platform.blueprint import Blueprint, Pipeline
from daytwo.platform.clock import Clock
from daytwo.platform.delivery.builds import Builds
from daytwo.platform.profile import Profile
from daytwo.platform.telemetry.logs import LogStore

IMAGE = "registry.firm.example/tax"


class Pipe:
    def __init__(self, folder):
        self.blueprint, clock = Blueprint(Profile("firm", "a firm")), Clock()
        self.blueprint.pipeline = Pipeline("services", "main.py", frozenset(("json", "keel")), "runner", ())
        self.logs, self.files, self.count = LogStore(clock), {}, 0
        self.builds = Builds(self.blueprint, None, self.logs, clock, folder)

    def commit(self, **files):
        changed = {f"services/tax/{name.replace('_', '.')}": text for name, text in files.items()}
        self.files, self.count = self.files | changed, self.count + 1
        self.builds.build(f"{self.count:07}abc", self.files, changed, self.count)
        return self.logs.search("ci")[-1].text

    def source_of(self, tag):
        build = self.blueprint.images.builds.get(f"{IMAGE}:{tag}")
        return build and (build.unpacked() / "main.py").read_text()


@pytest.fixture
def pipe(tmp_path):
    return Pipe(tmp_path)


def test_a_version_is_never_overwritten_and_each_commit_has_its_own_tag(pipe):
    pipe.commit(main_py="x = 1\n", VERSION="1.0.0\n")
    assert "the tag 1.0.0 exists" in pipe.commit(main_py="x = 2\n")
    assert (pipe.source_of("1.0.0"), pipe.source_of("0000002")) == ("x = 1\n", "x = 2\n")


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ("def f(:\n", "main.py, line 1: SyntaxError"),
        ("x = 1\nreturn x\n", "main.py, line 2: SyntaxError"),
        ("import json\nimport requests\n", "line 2: the base image has no module requests"),
        ("from daytwo import api\n", "no module daytwo"),
        ("x = '\0'\n", "main.py"),
        ("x = " + "1+" * 40_000 + "1\n", "main.py does not compile"),
    ],
    ids=["syntax", "compiler", "library", "harness", "nul", "depth"],
)
def test_code_that_cannot_run_fails_its_build_and_leaves_its_version_free(pipe, source, why):
    said = pipe.commit(main_py=source, VERSION="2.0.0\n")
    assert "level=error" in said and why in said
    assert pipe.source_of("2.0.0") is None
    pipe.commit(main_py="x = 3\n")
    assert pipe.source_of("2.0.0") == "x = 3\n"


def test_files_as_windows_saves_them_build(pipe):
    said = pipe.commit(main_py="\ufeffimport rates\r\n", rates_py="import keel\r\n", VERSION="\ufeff3.0\r\n")
    assert f"{IMAGE}:3.0" in said


@pytest.mark.parametrize("version", ["", "1.0 beta", "../x"])
def test_a_version_that_is_no_tag_fails_the_build(pipe, version):
    assert "VERSION holds no tag" in pipe.commit(main_py="", VERSION=version)
