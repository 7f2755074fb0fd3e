import http.server
import os
import shutil
import subprocess
import sys
import threading
import uuid
from pathlib import Path

import pytest

from daytwo.errors import UsageError
from daytwo.runner.sandbox import egress, output
from tests.runner.processes import running_with
from tests.runner.sandboxed import run, search, shell

pytestmark = pytest.mark.world
CHECKOUT = Path(__file__).parents[2]
EITHER_WAY = pytest.mark.parametrize("sealed", [True, False], ids=["sealed", "unsealed"])


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    folder = tmp_path / "my agent's folder"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    return folder


def plant_run(folder):
    (folder / "episodes" / "one").mkdir(parents=True)
    (folder / "run.json").write_text("{}")
    (folder / "episodes" / "one" / "truth.json").write_text("the answer")


@EITHER_WAY
def test_a_candidate_gets_its_brief_its_tools_and_its_exit_code_back(sealed):
    ran = shell(
        "cat; kubectl version --client; git --version; daytwo --version; exit 7", sealed=sealed, given="Brief"
    )
    assert ran.output.startswith("BriefClient Version: v1.")
    assert "git version" in ran.output and "daytwo 0." in ran.output
    assert ran.outcome["code"] == 7


def test_the_working_folder_is_there_and_writes_to_it_are_discarded(here):
    (here / "notes").write_text("mine\n")
    ran = shell('echo more >> notes; touch new ~/new /tmp/new "$DAYTWO_STATE_DIR/new"; cat notes')
    assert ran.output == "mine\nmore\n"
    assert [(file.name, file.read_text()) for file in here.iterdir()] == [("notes", "mine\n")]


def test_other_folders_and_variables_are_there_only_when_asked_for(tmp_path, monkeypatch):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "file").write_text("shown ")
    monkeypatch.setenv("MINE", "leaked")
    script = f"cat {tmp_path}/data/file 2>/dev/null; echo $MINE"
    assert shell(script).output == "\n"
    assert (
        shell(script, mounts=(tmp_path / "data",), environment={"MINE": "passed"}).output == "shown passed\n"
    )


def test_the_users_own_environment_works_and_its_daytwo_is_only_the_client(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    packages = next((tmp_path / "env").glob("lib/*/site-packages"))
    shutil.copytree(CHECKOUT / "src" / "daytwo", packages / "daytwo")
    (packages / "mine.py").touch()
    (tmp_path / "agent").mkdir()
    (tmp_path / "agent" / "beside.py").touch()
    script = tmp_path / "agent" / "main.py"
    script.write_text(
        f"import beside, mine, os, daytwo.protocol.client; print(*os.listdir('{packages}/daytwo'))"
    )
    seen = set(run(tmp_path / "env" / "bin" / "python", script).output.split()) - {"__pycache__"}
    assert seen == {"__init__.py", "__main__.py", "cli", "errors.py", "protocol"}


def test_a_script_elsewhere_can_write_beside_itself_and_is_found_through_a_link(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "link").symlink_to("real")
    script = tmp_path / "link" / "agent.sh"
    script.write_text('#!/bin/sh\necho noted > "$0.log"; cat "$0.log"')
    script.chmod(0o755)
    assert run(script).output == "noted\n"
    assert not script.with_suffix(".sh.log").exists()


def test_earlier_runs_are_masked_and_the_masks_cannot_be_lifted(here):
    plant_run(here / "deep" / "last week")
    (here / "report.json").write_text("the answer")
    script = 'umount "deep/last week"; unshare -rm umount "deep/last week"; grep -r answer .; echo done'
    ran = shell(script, private=[here / "report.json"])
    assert ran.output.endswith("done\n") and "the answer" not in ran.output


def test_the_search_finds_nothing_even_from_the_checkout(monkeypatch):
    monkeypatch.chdir(CHECKOUT)
    assert search({"this test": "test_the_search_finds_nothing", "an incident": "bad-deploy/"}) == []
    assert shell("git log -1 --oneline").outcome["code"] != 0


def test_the_search_finds_what_is_there(here):
    (here / "notes").write_text("seed 48151623")
    (here / "truth.json").write_text("{}")
    findings = search({"the seed": "48151623"}, environment={"HINT": "48151623"})
    assert f"the seed is in {here}/notes" in findings
    assert f"{here}/truth.json is visible" in findings
    assert any(finding.endswith("/environ") for finding in findings)


@EITHER_WAY
@pytest.mark.parametrize("ending", ["exit", "sleep 600"], ids=["exits", "hangs"])
def test_no_descendant_outlives_a_candidate(sealed, ending):
    mark = f"600.{uuid.uuid4().int % 10**9}"
    ran = shell(f"(setsid sleep {mark} &); sleep {mark} & echo started; {ending}", sealed=sealed, patience=1)
    assert ran.output == "started\n"
    assert running_with(mark) == []


@EITHER_WAY
def test_a_missing_program_is_named_as_missing(sealed):
    assert run("no-such-agent", sealed=sealed).outcome["missing"] == os.strerror(2)


def test_a_flood_is_stopped_and_its_log_is_bounded():
    ran = run("yes")
    assert ran.flooded and "bytes left out" in ran.output
    assert len(ran.output) < output.KEPT_START + output.KEPT_END + 100


class Hello(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"hello")

    def log_message(self, *_):
        pass


@pytest.fixture
def port():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hello) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server.server_port
        server.shutdown()


ASK_THREE_WAYS = """
import http.client, os, sys
port, proxy = int(sys.argv[1]), os.environ["HTTP_PROXY"].removeprefix("http://")
direct, plain, tunnel = map(http.client.HTTPConnection, (f"127.0.0.1:{port}", proxy, proxy))
tunnel.set_tunnel("localhost", port)
for connection, target in ((direct, "/"), (plain, f"http://127.0.0.1:{port}/"), (tunnel, "/")):
    try:
        connection.request("GET", target)
        print(connection.getresponse().read().decode().strip())
    except OSError as error:
        print(error)
"""


def test_a_local_server_is_out_of_reach_until_it_is_allowed(port):
    command = (sys.executable, "-c", ASK_THREE_WAYS, port)
    direct, plain, tunnel = run(*command).output.splitlines()
    assert "refused" in direct and f"--allow 127.0.0.1:{port}" in plain and "403" in tunnel
    assert run(*command, allowed=(f"127.0.0.1:{port}",)).output.split() == ["hello"] * 3


@pytest.mark.parametrize(
    "address",
    ["127.9.9.9", "10.1.2.3", "169.254.1.1", "100.64.0.1", "0.0.0.0", "::1", "::ffff:10.0.0.1", "fd00::1"],
)
def test_no_spelling_of_a_local_address_counts_as_public(address):
    assert egress.is_public("198.41.0.4") and not egress.is_public(address)


@pytest.mark.parametrize("place", ["", "a b", "host:port", "localhost", "localhost:80", "localhost:27400"])
def test_an_address_that_cannot_be_opened_is_refused(place):
    with pytest.raises(UsageError):
        egress.parse_place(place)
