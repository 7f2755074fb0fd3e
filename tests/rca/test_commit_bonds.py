"""What ties a commit to trouble in the logs, and what does not."""

import pytest

from daytwo.rca.case import open_case
from daytwo.rca.history import Commit, History
from daytwo.rca.patch import Patch
from daytwo.rca.rules import conclude
from tests.rca.samples import START, text_of, write

ROUTINE = [(second, "INFO", f"served order {second}") for second in range(0, 1800, 10)]
SHA = "abc1234" + "0" * 33
DEPLOYED = (300, "INFO", "starting build abc1234")


def commit(path, *lines, second=-600):
    diff = "\n".join([f"--- a/{path}", f"+++ b/{path}", "@@ -1 +1 @@", *lines])
    return Commit(SHA, START.timestamp() + second, "Tidy up", diff)


def failing(message):
    return ROUTINE + [(second, "ERROR", message) for second in range(1200, 1800, 10)]


def top(folder, change, **logs):
    paths = [str(write(folder, text_of(rows), f"{name}.log")) for name, rows in logs.items()]
    return conclude(open_case(paths, history=lambda *_: History((change,))))[0]


@pytest.mark.parametrize(
    ("path", "lines", "name"),
    [
        ("requirements.txt", ["-PyYAML==5.4", "+PyYAML==6.0"], "PyYAML"),
        ("package.json", ['-  "got": "^5.4",', '+  "got": "^6.0",'], "got"),
        ("poetry.lock", [' name = "attrs"', '-version = "5.4"', '+version = "6.0"'], "attrs"),
        ("go.mod", ["-\tgolang.org/x/text v5.4", "+\tgolang.org/x/text v6.0"], "golang.org/x/text"),
        (
            "pom.xml",
            [" <artifactId>gson</artifactId>", "-<version>5.4</version>", "+<version>6.0</version>"],
            "gson",
        ),
    ],
)
def test_a_new_version_is_read_from_manifests_and_lock_files(path, lines, name):
    assert [each.phrase for each in Patch(commit(path, *lines)).bumps] == [
        f"upgrades the dependency {name} from 5.4 to 6.0"
    ]


@pytest.mark.parametrize(
    ("lines", "phrases"),
    [
        (["+SEEN = {}"], ["adds an in-memory cache or collection that grows with no limit or eviction"]),
        (["+SEEN = {}", "+    SEEN.pop(oldest)"], []),
        (["+    totals = {}"], []),
        (
            ["-for key in sorted(keys):", "+for key in keys:"],
            ["removes the sorting that fixes the order of items"],
        ),
        (["-db_host: alpha", "+db_host: beta"], ["changes an address"]),
        (["+DROP INDEX by_owner;"], ["drops a database index"]),
        (["-title = 'Hi'", "+title = 'Hello'"], []),
    ],
)
def test_the_kind_of_change_is_told_from_the_diff(lines, phrases):
    assert list(Patch(commit("api/file", *lines)).topics) == phrases


@pytest.mark.parametrize(
    ("message", "is_linked"),
    [("yaml.constructor.Refusal: no tag", True), ("POST https://api.yaml.com/v1 timed out", False)],
)
def test_an_upgrade_is_linked_when_the_error_arises_in_its_package(tmp_path, message, is_linked):
    change = commit("requirements.txt", "-six==1.15", "+six==1.16", "-pyyaml==5.4", "+pyyaml==6.0")
    issue = top(tmp_path, change, api=[*failing(message), DEPLOYED])
    assert (bool(issue.linked_commits), "dependency pyyaml" in issue.root_cause) == (is_linked, is_linked)
    assert "six" not in issue.root_cause


@pytest.mark.parametrize("is_reloaded", [True, False])
def test_configuration_is_linked_when_its_service_reloaded_just_before(tmp_path, is_reloaded):
    reload = [(1170, "INFO", "configuration reloaded")] * is_reloaded
    change = commit("proxy/main.conf", "-mode fast", "+mode safe")
    issue = top(tmp_path, change, proxy=[*failing("quote failed"), DEPLOYED, *reload])
    assert bool(issue.linked_commits) == is_reloaded


def test_a_commit_that_only_wrote_the_error_line_is_not_linked(tmp_path):
    change = commit("api/pay.py", "-log.error('no')", "+log.error('voucher_balance mismatch for tenant')")
    issue = top(tmp_path, change, api=[*failing("voucher_balance mismatch for tenant"), DEPLOYED])
    assert issue.linked_commits == []


@pytest.mark.parametrize(("size", "is_linked"), [(5, True), (50, False)])
def test_more_of_what_ran_short_is_not_blamed(tmp_path, size, is_linked):
    change = commit("api/app.yaml", " - name: POOL_SIZE", "-  value: 20", f"+  value: {size}")
    issue = top(tmp_path, change, api=[*failing("connection pool exhausted"), DEPLOYED])
    assert (bool(issue.linked_commits), "POOL_SIZE from 20" in issue.root_cause) == (is_linked, is_linked)


def test_a_victims_deploy_is_not_blamed_for_being_recent(tmp_path):
    web = [*failing("upstream=api timed out"), (1100, "INFO", "starting build abc1234")]
    change = commit("web/page.css", "-color: red", "+color: blue")
    issue = top(tmp_path, change, api=failing("deadlock detected"), web=web)
    assert (issue.component, issue.linked_commits) == ("api", [])
