import os
import subprocess

import pytest

from tests.rca.samples import POOL_ERROR, incident_rows, stamp, text_of, write

ROUTINE = [(second, "INFO", f"GET /items/{second} 200 20ms") for second in range(0, 1800, 10)]


def top(rca, *arguments):
    return rca("analyze", *arguments, "--json", "-").json["issues"][0]


def test_the_answer_fits_one_screen_and_points_at_a_real_line(rca, tmp_path):
    log = write(tmp_path, text_of(incident_rows()))
    out = rca("analyze", log).out
    number = next(number for number, row in enumerate(incident_rows(), 1) if row[2] == POOL_ERROR)
    assert len(out.splitlines()) <= 24
    for part in (
        "CRITICAL in api",
        stamp(1200),
        "Connections are exhausted",
        f"{log}:{number}",
        "Check next",
    ):
        assert part in out
    assert "ann@example.com" not in out
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize("rows", [[], ROUTINE, [row for row in incident_rows() if row[2] != POOL_ERROR]])
def test_quiet_logs_have_no_cause(rca, tmp_path, rows):
    ran = rca("analyze", write(tmp_path, text_of(rows)))
    assert (ran.code, "No cause found" in ran.out) == (0, True)


def test_logs_that_begin_in_the_middle_say_so(rca, tmp_path):
    out = rca("analyze", write(tmp_path, text_of(incident_rows())), "--since", stamp(1300)).out
    assert "unknown: these logs start after the onset" in out


def test_a_few_lines_without_times_still_get_an_answer(rca, tmp_path):
    issue = top(
        rca, write(tmp_path, "starting\nlistening\n" + "ERROR write failed: no space left on device\n" * 3)
    )
    assert (issue["severity"], issue["onset"], "disk is full" in issue["root_cause"]) == (
        "warning",
        None,
        True,
    )


def test_blame_is_followed_to_a_service_that_logs_nothing_wrong(rca, tmp_path):
    late = range(1200, 1800, 10)
    write(
        tmp_path,
        text_of(ROUTINE + [(second, "ERROR", "upstream=cart timed out") for second in late]),
        "web.log",
    )
    write(
        tmp_path,
        text_of(ROUTINE + [(second, "ERROR", "dial tcp stock:80: connection refused") for second in late]),
        "cart.log",
    )
    write(tmp_path, text_of(ROUTINE[:120]), "stock.log")
    issue = top(rca, tmp_path)
    assert (issue["component"], issue["affected_services"]) == ("stock", ["cart", "web"])


def test_a_slowdown_with_no_error_is_found(rca, tmp_path):
    rows = [
        (second, level, text.replace("20ms", "4000ms") if second >= 1200 else text)
        for second, level, text in ROUTINE
    ]
    issue = top(rca, write(tmp_path, text_of(rows)))
    assert (issue["severity"], issue["onset"], "slower" in issue["root_cause"]) == (
        "warning",
        stamp(1200),
        True,
    )


def test_log_text_cannot_drive_the_terminal(rca, tmp_path):
    rows = [
        (second, level, text.replace("pool", "\x1b]0;x\x07\x9b2J\u202epool"))
        for second, level, text in incident_rows()
    ]
    out = rca("analyze", write(tmp_path, text_of(rows))).out
    assert "pool exhausted" in out
    assert out.replace("\n", "").isprintable()


@pytest.fixture
def repo(tmp_path):
    """Commits by name: the culprit, one that only came later, and a fix made after the onset."""
    folder, shas = tmp_path / "repo", {}
    folder.mkdir()

    def git(*arguments, second=0):
        dates = {"GIT_AUTHOR_DATE": stamp(second), "GIT_COMMITTER_DATE": stamp(second)}
        identity = ["-c", "user.name=bot", "-c", "user.email=bot@example.com", "-c", "commit.gpgsign=false"]
        return subprocess.check_output(
            ["git", *identity, *arguments], cwd=folder, env=os.environ | dates, text=True
        ).strip()

    store = "class BasketStore:\n    pool_size = {}\n".format
    tuned = {"api/store.py": store(2) + "    password = 'hunter22'\n", ".env": "X=topsecret\n"}
    git("init", "-q")
    for name, second, message, files in [
        ("base", -90 * 86400, "Start", {"api/store.py": store(50)}),
        ("culprit", -3000, "Tune BasketStore for bob@example.com", tuned),
        ("later", -60, "Recolour the banner", {"api/banner.css": "a { color: red }\n"}),
        ("fix", 1500, "Fix the BasketStore connection pool", {"api/store.py": store(60)}),
    ]:
        for path, content in files.items():
            write(folder, content, path)
        git("add", "-f", ".")
        git("commit", "-qm", message, second=second)
        shas[name] = git("rev-parse", "HEAD")
    return folder, shas


def test_without_evidence_of_a_deploy_a_commit_is_only_a_suspect(rca, tmp_path, repo):
    folder, shas = repo
    issue = top(rca, write(tmp_path, text_of(incident_rows())), "--repo", folder)
    [suspect] = issue["suspects"]
    assert (issue["linked_commits"], suspect["deployed"]) == ([shas["culprit"]], False)
    assert "only a suspect" in suspect["why"]


def test_a_logged_build_or_a_given_range_shows_that_it_shipped(rca, tmp_path, repo):
    folder, shas = repo
    log = write(tmp_path, text_of(incident_rows()))
    assert top(rca, log, "--repo", folder, "--deployed", f"{shas['base']}..{shas['later']}")["suspects"][0][
        "deployed"
    ]
    assert (
        top(rca, log, "--repo", folder, "--deployed", f"{shas['culprit']}..{shas['later']}")["linked_commits"]
        == []
    )
    write(tmp_path, text_of([*incident_rows(), (900, "INFO", f"starting build {shas['later'][:8]}")]))
    [suspect] = top(rca, log, "--repo", folder)["suspects"]
    assert (suspect["sha"], suspect["deployed"]) == (shas["culprit"], True)


@pytest.mark.parametrize(("second", "is_linked"), [(1100, True), (1400, False)])
def test_a_list_of_deploys_shows_whether_it_shipped_before_the_onset(rca, tmp_path, repo, second, is_linked):
    folder, shas = repo
    deploys = write(tmp_path, f"time,service,commit\n{stamp(second)},api,{shas['culprit']}\n", "deploys.csv")
    issue = top(rca, write(tmp_path, text_of(incident_rows())), deploys, "--repo", folder)
    assert [(each["sha"], each["deployed"]) for each in issue["suspects"]] == [
        (shas["culprit"], True)
    ] * is_linked


@pytest.mark.parametrize(
    ("second", "message", "is_linked"),
    [(1150, "quote failed", True), (200, "quote failed", False), (1150, "certificate has expired", False)],
)
def test_a_slight_bond_links_a_commit_only_if_trouble_of_its_own_follows_at_once(
    rca, tmp_path, repo, second, message, is_linked
):
    folder, shas = repo
    failures = [(each, "ERROR", message) for each in range(1200, 1800, 10)]
    log = write(
        tmp_path, text_of([*ROUTINE, *failures, (second, "INFO", f"starting build {shas['later'][:8]}")])
    )
    assert top(rca, log, "--repo", folder)["linked_commits"] == [shas["later"]] * is_linked


def test_diffs_and_messages_are_redacted_and_commit_ids_survive(rca, tmp_path, repo):
    folder, shas = repo
    out = rca("analyze", write(tmp_path, text_of(incident_rows())), "--repo", folder, "--dry-run").out
    assert shas["culprit"][:10] in out
    assert "+pool_size = 2" in out
    assert [
        secret for secret in ("@example.com", "hunter22", "topsecret", shas["base"][:10]) if secret in out
    ] == []


@pytest.mark.parametrize("deployed", ["nope..HEAD", "HEAD", "--output=x..HEAD"])
def test_a_bad_range_is_refused(rca, tmp_path, repo, deployed):
    ran = rca("analyze", write(tmp_path, "up\n"), "--repo", repo[0], f"--deployed={deployed}")
    assert (ran.code, "--deployed" in ran.err) == (2, True)
