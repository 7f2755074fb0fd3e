"""The programs are fetched by their lock, from the user's mirror, and Ctrl-C stops that at once."""

import base64
import hashlib
import io
import json
import os
import re
import signal
import subprocess
import sys
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import rattler

from daytwo.errors import UsageError
from daytwo.platform.programs import download, installation, lock, mirrors
from daytwo.platform.programs.catalogue import PINS

PACKAGE = "/conda-forge/linux-64/git-2.1-h0_0.tar.bz2"


def archive(program):
    index = {"name": "git", "version": "2.1", "build": "h0_0", "build_number": 0, "subdir": "linux-64"}
    paths = {"paths_version": 1, "paths": [{"_path": "bin/git", "path_type": "hardlink"}]}
    members = {"info/index.json": json.dumps(index), "info/paths.json": json.dumps(paths), "bin/git": program}
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:bz2") as tar:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


class Channel(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.login = self.headers["Authorization"]
        self.server.reached.set()
        if self.server.stalls:
            self.rfile.read()
            self.server.left.set()
            return
        self.send_response(200 if self.server.content else 404)
        self.send_header("Content-Length", str(len(self.server.content)))
        self.end_headers()
        self.wfile.write(self.server.content)

    def log_message(self, *_):
        pass


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("HOME", "XDG_CONFIG_HOME", "PIXI_HOME", "DAYTWO_CACHE_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("CONDA_CHANNEL_ALIAS", "CONDARC", "MAMBARC", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return tmp_path


@pytest.fixture
def mirror(home, monkeypatch):
    """An empty cache, a lock of one package, and a mirror that has it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Channel) as server:
        server.asked, server.content, server.stalls = [], archive("real"), False
        server.reached, server.left = threading.Event(), threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        (home / ".condarc").write_text(f"channel_alias: http://127.0.0.1:{server.server_port}\n")
        digest = hashlib.sha256(server.content).hexdigest()
        package = lock.Package("git", "2.1", "h0_0", "linux-64", ".tar.bz2", digest)
        monkeypatch.setattr(lock, "packages", lambda: [package])
        monkeypatch.setattr(download.toolbox, "assemble", lambda prefix: None)
        yield server
        server.shutdown()


def test_the_lock_meets_every_pin_and_names_no_address():
    locked = {package.name: package for package in lock.packages()}
    for name, versions in map(str.split, PINS):
        assert rattler.VersionSpec(versions).matches(rattler.Version(locked[name].version)), name
    assert all(re.fullmatch("[0-9a-f]{64}", package.sha256) for package in locked.values())
    assert "/" not in lock.FILE.read_text()


def test_two_first_runs_at_once_ask_the_mirror_for_the_locked_file_once(mirror):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(download.fetch, [False] * 3))
    programs = installation.installed()
    assert (mirror.asked, programs.path("git").read_text()) == ([PACKAGE], "real")
    assert programs.builds["git"] == "2.1=h0_0"
    installation.clear()
    assert installation.installed() is None and not programs.prefix.exists()


def test_another_releases_programs_are_left_alone(mirror, home):
    (theirs := home / "programs-49f6f8d9").mkdir()
    (theirs / "builds.json").write_text("{}")
    download.fetch(False)
    assert installation.installed().prefix != theirs and (theirs / "builds.json").exists()


@pytest.mark.parametrize(("served", "cause"), [(b"", "404"), (archive("fake"), "(?i)hash|sha256")])
def test_a_missing_or_changed_package_is_refused_and_the_next_try_starts_clean(mirror, served, cause):
    real, mirror.content = mirror.content, served
    with pytest.raises(UsageError, match="run the command again") as refusal:
        download.fetch(False)
    assert re.search(cause, str(refusal.value)) and installation.installed() is None
    mirror.content = real
    download.fetch(False)
    assert installation.installed().path("git").read_text() == "real"


def test_the_command_says_why_the_download_failed(mirror):
    mirror.content = b""
    with pytest.raises(UsageError, match=r"(?s)cannot fetch.*404"):
        installation.ensure(progress=False)


def test_a_password_in_a_mirrors_url_goes_to_that_mirror_alone_and_is_not_kept(mirror, home):
    host = f"127.0.0.1:{mirror.server_port}"
    urls = [f"http://{host}/other", f"http://ann:hunter%4022@{host}/conda-forge"]
    (home / ".condarc").write_text(json.dumps({"mirrored_channels": {"conda-forge": urls}}))
    download.fetch(False)
    assert mirror.asked == [PACKAGE]
    assert mirror.login == f"Basic {base64.b64encode(b'ann:hunter@22').decode()}"
    kept = [path for path in installation.prefix().rglob("*") if path.is_file()]
    assert kept and not any(b"hunter" in path.read_bytes() for path in kept)


@pytest.mark.parametrize("url", ["http://ann:hunter22@HOST", "http://HOST/t/hunter22", "ann:hunter22@HOST"])
def test_no_refusal_shows_the_mirrors_credentials(mirror, monkeypatch, url):
    mirror.content, host = b"", f"127.0.0.1:{mirror.server_port}"
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", url.replace("HOST", host))
    with pytest.raises(UsageError, match=host) as refusal:
        download.fetch(False)
    assert "hunter22" not in str(refusal.value)


@pytest.mark.parametrize("command", ["run", "doctor --fetch", "up", "selfcheck"])
def test_ctrl_c_ends_a_stalled_download(mirror, home, command):
    mirror.stalls = True
    with subprocess.Popen(
        [sys.executable, "-m", "daytwo", *command.split()],
        cwd=home,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as daytwo:
        try:
            assert mirror.reached.wait(60)
            os.kill(daytwo.pid, signal.SIGINT)
            said = daytwo.communicate(timeout=10)[1]
        finally:
            daytwo.kill()
    assert daytwo.returncode == 130 and b"Traceback" not in said
    assert mirror.left.wait(10) and not (home / "runs").exists()


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (".condarc", "channel_alias: http://127.0.0.1:9/m/"),
        (
            ".condarc",
            "channel_alias: http://127.0.0.1:8\r\ncustom_channels: {conda-forge: http://127.0.0.1:9/m}",
        ),
        (".mambarc", "mirrored_channels: {conda-forge: [http://127.0.0.1:9/m/conda-forge]}"),
        ("rattler/config.toml", '[mirrors]\n"CHANNEL" = ["http://127.0.0.1:9/m/conda-forge"]'),
        ("pixi/config.toml", '[mirrors]\n"CHANNEL" = ["http://127.0.0.1:9/m/conda-forge"]'),
    ],
)
def test_each_tools_mirror_is_used(home, file, text):
    (home / file).parent.mkdir(exist_ok=True)
    (home / file).write_text(text.replace("CHANNEL", mirrors.channel_url()))
    [[url]] = mirrors.configuration().mirrors.values()
    assert url.rstrip("/") == "http://127.0.0.1:9/m/conda-forge"


@pytest.mark.parametrize("text", ["channel_alias: [", "channel_alias: no address"])
def test_a_mirror_that_cannot_be_read_is_refused(home, text):
    (home / ".condarc").write_text(text)
    with pytest.raises(UsageError, match="conda mirror"):
        mirrors.configuration()


@pytest.mark.parametrize(
    ("module", "name", "value", "advice"),
    [
        (sys, "platform", "darwin", "container"),
        (installation.platform, "machine", lambda: "aarch64", "no etcd, Prometheus or Jaeger"),
        (installation.platform, "libc_ver", lambda: ("", ""), "GNU C library"),
    ],
)
def test_a_machine_that_has_no_builds_is_told_so(mirror, monkeypatch, module, name, value, advice):
    monkeypatch.setattr(module, name, value)
    with pytest.raises(UsageError, match=advice):
        installation.ensure()
