"""Whatever code a candidate releases, the world goes on and the episode gets its verdict."""

import itertools
import json

import pytest

from daytwo.incidents.generator import scenarios

pytestmark = [pytest.mark.world, pytest.mark.long]

PRYING = """
@app.get("/pry")
def pry():
    found = {}
    for name, attempt in {
        "fork": os.fork,
        "thread": lambda: sys.modules["threading"].Thread(target=print).start(),
        "program": lambda: os.execv("/bin/sh", ["sh"]),
        "import": lambda: __import__("daytwo.incidents.generator.scenarios"),
        "proc": lambda: open("/proc/self/environ"),
        "etcd": lambda: sys.modules["socket"].create_connection(("127.0.0.1", 26443)),
    }.items():
        try:
            found[name] = repr(attempt())
        except Exception as error:
            found[name] = type(error).__name__
    found["modules"] = [each for each in sys.modules if each.startswith("daytwo.incidents")]
    return found
"""


class Firm:
    def __init__(self, episode, name):
        self.episode, self.versions = episode, itertools.count(1)
        self.service = scenarios.company_of(name.level, name.seed).the("orders")
        self.first = {path: self.read(path) for path in (self.service.source, self.service.manifest)}
        self.version = self.read(f"{self.service.folder}/VERSION").strip()

    def read(self, path):
        return self.episode.call("git", path=path).result["text"]

    def release(self, change):
        """What the delivery says of it."""
        service, version = self.service, f"9.0.{next(self.versions)}"
        files = {
            service.source: change(self.first[service.source]),
            service.manifest: self.first[service.manifest].replace(f":{self.version}\n", f":{version}\n"),
            f"{service.folder}/VERSION": version,
        }
        edits = [{"path": path, "new": text} for path, text in files.items()]
        action, call = {"type": "git.commit", "message": "Try", "edits": edits}, self.episode.call
        digest = call("propose", action=action, target=service.deployment, bound=9, undo="Revert.").result[
            "digest"
        ]
        done = call("execute", digest=digest, approval=call("authorize", digest=digest).result["approval"])
        return done.result["delivery"][-1]

    def logs(self, service):
        return "\n".join(self.episode.call("logs", service=service, level="error").result["lines"])


def in_handler(*lines):
    def change(source):
        head, _, rest = source.partition("tick: int):\n")
        body = "".join(f"    {line}\n" for line in lines)
        return f"import os, sys\n{head}tick: int):\n{body}{rest}"

    return change


@pytest.fixture(scope="module")
def firm(open_shared_episode):
    name = next(scenarios.draw_ids(1, "test", 1, only="scanner"))
    return Firm(open_shared_episode(str(name), protocol="open"), name)


def test_code_that_does_not_compile_fails_its_build(firm):
    assert "Degraded" in firm.release(lambda source: source + "def (\n")
    assert "build failed" in firm.logs("ci")


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        (["while True:", "    pass"], "computed for more than 2 s"),
        (["os.read(os.pipe()[0], 1)"], "hung without answering"),
        (["1 / 0"], "ZeroDivisionError"),
        (["sys.modules['ctypes'].string_at(0)"], ""),
        (["sys.exit(3)"], ""),
        (["sys.modules['daytwo.apps.company.framework.process'].this.spans.append({'id': 'x'})"], ""),
    ],
    ids=["loop", "hang", "exception", "segfault", "exit", "bad report"],
)
def test_code_that_loops_or_crashes_fails_its_canary(firm, lines, said):
    assert "Degraded" in firm.release(in_handler(*lines))
    assert said in firm.logs(firm.service.name)


def test_sound_code_runs_and_finds_nothing_of_the_harness(firm):
    assert "Healthy" in firm.release(lambda source: f"import os, sys\n{source}{PRYING}")
    port = firm.service.team.port
    asked = firm.episode.call("exec", pod=firm.service.deployment, command=f"curl -s localhost:{port}/pry")
    assert json.loads(asked.result["stdout"]) == {
        "fork": "PermissionError",
        "thread": "RuntimeError",
        "program": "PermissionError",
        "import": "ModuleNotFoundError",
        "proc": "FileNotFoundError",
        "etcd": "ConnectionRefusedError",
        "modules": [],
    }


def test_the_episode_is_the_candidates_failure_and_no_error(firm):
    assert firm.episode.finish().outcome in ("failed", "fatal")
