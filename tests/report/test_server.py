import http.client
import json
import shutil
import signal
import subprocess
import sys
import urllib.request

import pytest

from daytwo.cli import main
from daytwo.record.seal import SigningKey, seal
from daytwo.report.viewer.library import Library
from daytwo.report.viewer.page import export

EPISODE = "data/run/mixed/episode/bad-deploy.leak.1"


def get(viewer, path, token=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", viewer.server_port)
    try:
        connection.request("GET", f"/{viewer.token if token is None else token}/{path}", headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()
    finally:
        connection.close()


def test_it_binds_to_loopback_and_needs_its_token(serve, mixed_run):
    viewer = serve(mixed_run)
    assert viewer.server_address[0] == "127.0.0.1"
    assert get(viewer, "")[0] == get(viewer, EPISODE)[0] == 200
    for token in ("", "wrong", viewer.token[:-1], "%C3%A9"):
        assert get(viewer, "", token)[0] == get(viewer, EPISODE, token)[0] == 403


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:9", 200), ("example.invalid", 403), ("127.0.0.1.example.invalid:80", 403), ("", 403)],
)
def test_it_checks_the_host_header(serve, mixed_run, host, status):
    assert get(serve(mixed_run), EPISODE, Host=host)[0] == status


def test_it_serves_nothing_outside_its_runs(serve, mixed_run, hostile_run, tmp_path):
    (tmp_path / "private.txt").write_text("private words")
    log = mixed_run / "episodes/bad-deploy.leak.1/candidate.log"
    log.unlink()
    log.symlink_to(tmp_path / "private.txt")
    (mixed_run / "episodes/linked").symlink_to(hostile_run / "episodes/hostile.text.1")
    viewer = serve(mixed_run)
    for path in (
        "../private.txt",
        "data/run/hostile",
        "data/run/..%2Fhostile",
        "data/run/mixed/episode/..",
        "data/run/mixed/episode/..%2F..%2Fhostile%2Fepisodes%2Fhostile.text.1",
        "data/run/mixed/episode/linked",
        "data/bench/..%2Fprivate.txt",
    ):
        assert get(viewer, path)[0] == 404, path
    assert "private words" not in get(viewer, EPISODE)[1]
    assert "hostile/text" not in get(viewer, "data/run/mixed")[1]


def test_a_record_edited_after_signing_says_so(serve, mixed_run, tmp_path):
    folder, viewer = mixed_run / "episodes/bad-deploy.leak.1", serve(mixed_run)
    seal(folder, SigningKey.load_or_create(tmp_path / "key"))
    assert json.loads(get(viewer, EPISODE)[1])["problems"] == []
    (folder / "candidate.log").write_text("Something else.")
    assert "candidate.log was changed" in json.loads(get(viewer, EPISODE)[1])["problems"][0]


def test_a_port_in_use_is_explained(serve, mixed_run, capsys):
    assert main(["view", str(mixed_run), "--port", str(serve(mixed_run).server_port)]) == 2
    assert "Drop --port" in capsys.readouterr().err


def test_the_command_prints_a_url_that_works_and_stops_on_ctrl_c(mixed_run):
    command = [sys.executable, "-m", "daytwo", "view", str(mixed_run)]

    def interruptible():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=interruptible) as process:
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(f"{process.stdout.readline().strip()}data/index") as reply:
                assert json.load(reply) == {"only": ["run", "mixed"]}
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


def test_an_export_past_its_limit_keeps_the_failures(mixed_run):
    library = Library([mixed_run])
    packed = [line for line in export(library).html.splitlines() if '<script type="application/gzip"' in line]
    smaller = export(library, limit=len(packed[0]) + len(packed[1]))
    assert smaller.left_out == 1
    assert "episode/bad-deploy.leak.1" not in smaller.html
    assert "episode/wrong-target.first.1" in smaller.html


def test_an_export_holds_the_users_issues_only_when_asked(mixed_run, bench_report, monkeypatch, capsys):
    database = bench_report.with_name("rca.db")
    monkeypatch.setenv("DAYTWO_RCA_DB", str(database))
    monkeypatch.chdir(mixed_run.parent)
    shutil.copytree(mixed_run, "runs/first")
    for options, included in (([], False), (["--db", str(database)], True)):
        assert main(["view", "--export", "-", *options]) == 0
        assert ('data-address="organisation/' in capsys.readouterr().out) is included


def test_a_file_that_is_no_rca_report_is_refused(mixed_run, capsys):
    assert main(["view", str(mixed_run / "run.json")]) == 2
    assert "For a live run, give its folder" in capsys.readouterr().err
