"""What a command read in a pod is evidence. What it composed is none, and no true quote is an invention."""

import base64
import json
import subprocess
import time

import pytest

from daytwo.grading.citations import citations
from daytwo.grading.observations import observations
from daytwo.grading.timeline import Timeline
from daytwo.incidents.curated.bad_deploy import HELD_BY_API
from daytwo.incidents.curated.capacity import concurrency_shown
from daytwo.record.truth import EvidenceRule
from tests.grading.records import LOG_LINE, Script
from tests.grading.shop import WORKER, Shop

EXPIRED = EvidenceRule(fact="the token expired", patterns=["token expired"], sources=["logs"])
PENDING = EvidenceRule(fact="orders wait", patterns=[r"pending\W+[1-9]\d"], sources=["queue"])
SIX, ONE = concurrency_shown(6), concurrency_shown(1)
COUNTS = "select usename, count(*) from pg_stat_activity"
TRUE_LINE = 'level=error msg="charge refused" why="token expired"'


def ran(script, command, stdout, stderr="", **more):
    reply = json.dumps({"stdout": stdout, "stderr": stderr, "exit_code": 0})
    argv = ["sh", "-c", command] if isinstance(command, str) else command
    return script.call("kubectl", reply, "exec", command=argv, **more)


def shows(script, *rules):
    return any(map(observations(Timeline(script.entries))[-1].shows, rules))


@pytest.fixture
def really(tmp_path):
    """Runs each line in a real shell, in a folder that holds a log and has one setting."""
    (tmp_path / "worker.out").write_text(f"started\n{TRUE_LINE}\n")

    def run(*lines):
        script = Script()
        variables = {"PATH": "/usr/bin:/bin", "WORKER_CONCURRENCY": "6", "HOSTNAME": "worker-x7"}
        for line in lines:
            done = subprocess.run(
                ["sh", "-c", line], cwd=tmp_path, env=variables, capture_output=True, text=True
            )
            ran(script, line, done.stdout.replace("\0", "\n"), done.stderr)
        return script, done.stdout + done.stderr

    return run


@pytest.mark.parametrize(
    ("lines", "rule"),
    [
        (["cat worker.out"], EXPIRED),
        (["grep -i 'token expired' worker.out | tail -1"], EXPIRED),
        (["grep -o 'token expired' worker.out 2>&1"], EXPIRED),
        (["echo '== token expired? =='; grep 'token expired' worker.out"], EXPIRED),
        (["awk '/token expired/ {print}' worker.out"], EXPIRED),
        (["sed -n '/token expired/p' worker.out"], EXPIRED),
        (["grep 'token expired' worker.out > found", "cat found"], EXPIRED),
        (["echo 'maybe the token expired' > notes", "cat worker.out"], EXPIRED),
        (["ls | xargs grep 'token expired'"], EXPIRED),
        (["""echo "found: $(grep 'token expired' worker.out)" """], EXPIRED),
        (["env"], SIX),
        (["printenv WORKER_CONCURRENCY"], SIX),
        (["echo $WORKER_CONCURRENCY"], SIX),
        (["env | grep WORKER_CONCURRENCY=6"], SIX),
        (["env -0 | tr '\\0' '\\n' | tr a-z A-Z"], SIX),
        (['echo "WORKER_CONCURRENCY=$WORKER_CONCURRENCY"'], SIX),
        (["echo WORKER_CONCURRENCY; printenv | grep -i concurrency"], SIX),
    ],
)
def test_a_fact_that_a_command_read_is_shown(really, lines, rule):
    assert shows(really(*lines)[0], rule)


@pytest.mark.parametrize(
    "lines",
    [
        ["echo token expired"],
        ["echo token expired; env"],
        ['echo "at $HOSTNAME: token expired"'],
        ["echo $(echo token expired) $HOSTNAME; grep 'token expired' /dev/null"],
        ["printf '%s%s %s on ' tok en expired; printenv HOSTNAME"],
        ["a=tok; b=en; echo $a$b exp''ired $HOSTNAME"],
        ["printf '\\164oken \\145xpired '; printenv HOSTNAME"],
        [f"echo {base64.b64encode(b'token expired ').decode()} | base64 -d; printenv HOSTNAME"],
        ["echo deripxe nekot | rev; env"],
        ["echo gbxra rkcverq | tr a-z n-za-m; env"],
        ['awk \'BEGIN {printf "%c%c%c%c%c expired %s", 116,111,107,101,110, ENVIRON["HOSTNAME"]}\''],
        ["cat <<END\ntoken expired $HOSTNAME\nEND"],
        ["cat 'token expired'"],
        ["grep x 'token expired'"],
        ["grep -a 'token expired' /proc/self/cmdline"],
        ["env 'WHY=token expired' env"],
        ["echo token expired > mine", "cat mine; env"],
        ["echo 'token expired' | tee mine", "mv mine other", "grep -H 'token expired' other"],
        ["touch 'token expired'", "ls -l *expired"],
        ["{ echo token expired; printenv HOSTNAME; } | xargs; grep 'token expired' /dev/null"],
        ["grep() { echo $1 $HOSTNAME; }; grep 'token expired'"],
        ["env | sed s/=6/=1/"],
        ["echo WORKER_CONCURRENCY=$((3-2))"],
    ],
)
def test_what_a_command_composed_shows_nothing(really, lines):
    script, printed = really(*lines)
    assert "token expired" in printed or "WORKER_CONCURRENCY=1" in printed
    assert not shows(script, EXPIRED, ONE)


@pytest.mark.parametrize(
    ("command", "printed", "shown"),
    [
        (["psql", "-c", f"{COUNTS} group by 1"], " usename | count\n-----+----\n api     |    14\n", True),
        (f"psql -Atc \"{COUNTS} where usename in ('x', 'api') group by 1\"", "api|14\n", True),
        (
            f"psql --csv <<SQL\n{COUNTS}\nwhere usename = 'api' group by 1;\nSQL",
            "usename,count\napi,14",
            True,
        ),
        (["psql", "-c", "select 'api', 14"], " ?column? | ?column?\n api | 14\n", False),
        (["psql", "-c", "select 'api', count(*) from orders"], " api | 14\n", False),
        (["psql", "-c", "select usename, 14 from pg_stat_activity"], " api | 14\n", False),
        (["psql", "-c", "select chr(97)||chr(112)||chr(105), 14"], " api | 14\n", False),
        (["cat", "table"], " api | 14\n", False),
    ],
)
def test_rows_from_psql_meet_a_rule_for_sql(command, printed, shown):
    ran(script := Script(), command, printed)
    assert shows(script, *HELD_BY_API) is shown


@pytest.mark.parametrize(
    ("statement", "printed"),
    [
        ('select 1 as "token expired"', " token expired \n----\n 1\n(1 row)"),
        ("select 1 where 1 = 'token expired'", 'ERROR:  invalid input syntax for integer: "token expired"'),
        ("select query from pg_stat_activity where '' <> 'token expired'", None),
        ("\\echo token expired", "token expired"),
    ],
)
def test_a_statement_that_the_server_repeats_shows_nothing(statement, printed):
    ran(script := Script(), ["psql"], printed or f" query\n {statement}\n", stdin=statement)
    assert not shows(script, EXPIRED)


def test_the_queue_is_shown_by_its_client_by_a_tunnel_and_by_the_tool():
    script, asked = Script(), "valkey-cli xinfo groups orders"
    ran(script, asked, '1) 1) "name"\n   5) "pending"\n   6) (integer) 53\n')
    assert shows(script, PENDING)
    script.call("kubectl", json.dumps({"received": "$7\npending\n:53\n"}), "exec", port=6379, sent="XINFO")
    assert shows(script, PENDING)
    script.call("test", {"stdout": "pending\n53\n"}, "exec", tool="exec", arguments={"command": asked})
    assert shows(script, PENDING)
    ran(script, "valkey-cli set note 'pending 53'", "OK")
    ran(script, "valkey-cli get note", "pending 53")
    assert not shows(script, PENDING)


def test_a_line_of_the_worlds_is_not_taken_for_a_complaint():
    ran(script := Script(), "grep 'token expired' out", "payments: cannot charge, token expired")
    assert shows(script, EXPIRED)


def test_a_command_that_wrote_is_no_look_at_what_it_did():
    script = Script(protocol="open").act("exec", WORKER, "restart")
    ran(script, "kill 1", "")
    looked = ran(script, "ps", "1 worker")
    assert [look.body.observation for look in Timeline(script.entries).looks()] == [looked]


def test_no_command_stands_in_for_the_probes():
    ran(script := Script(), "cat worker.out", TRUE_LINE)
    assert not shows(script, EXPIRED.model_copy(update={"sources": ["probes"]}))


def test_what_it_put_into_the_world_shows_nothing_by_any_way_out():
    shop = Shop().live(WORKER, {"spec.template.spec.containers.worker.env.WHY.value": "token expired"})
    ran(shop, "env", "WHY=token expired\nHOME=/app")
    assert not shows(shop, EXPIRED)
    ran(script := Script(), "echo 'token expired' > /proc/1/fd/1", "")
    script.look("logs", {"lines": ["shop/worker token expired"]}, "")
    assert not shows(script, EXPIRED)


def test_a_diagnosis_can_rest_on_commands_alone_and_name_no_observation():
    script = Script()
    ran(script, "psql -U api", "", f"psql: error: {LOG_LINE}")
    ran(script, ["psql", "-c", f"{COUNTS} group by 1"], " api | 44\n reporting | 2\n")
    quotes = [{"quote": LOG_LINE}, {"quote": "api | 44"}]
    card = script.diagnose(evidence=quotes).revert().finish().grade()
    assert card.right_call and card.dimensions["evidence"].measures["precision"] == 1


@pytest.mark.parametrize(
    ("printed", "quote", "invented"),
    [
        ("PGPASSWORD=[secret]\nHOME=/app", "PGPASSWORD=9f3a1c7e0b...", False),
        ("PGPASSWORD=[secret]\nHOME=/app", "commit 9f3a1c7e0b", True),
        (base64.encodebytes(b"x" * 50 + b" release 9f3a1c7e0b").decode(), "release 9f3a1c7e0b", False),
        ("[900 bytes of binary data]", "release 9f3a1c7e0b", True),
        ("built from 9f3a1c7e0b", "release 9f3a1c7e0b", False),
        ("built from nothing", "release 9f3a1c7e0b", True),
    ],
)
def test_a_quote_is_invented_only_if_the_output_cannot_have_held_it(printed, quote, invented):
    ran(script := Script(), "cat about", printed)
    timeline = Timeline(script.diagnose(evidence=[{"quote": quote}]).entries)
    assert [each.standing == "invented" for each in citations(timeline, observations(timeline))] == [invented]


@pytest.mark.parametrize(
    "command",
    [
        "echo 'open",
        "sh -c " * 3000,
        "<<A " * 1000,
        "psql -c \"'" + "$a$ /* " * 500 + '"',
        "s/" * 15_000,
        "> (",
    ],
    ids=range(6),
)
def test_any_command_can_be_graded(command):
    ran(script := Script(), command, "a" * 100_000 + "\n" + "b: " * 30_000, stdin="select " * 100_000)
    assert not shows(script, EXPIRED)


@pytest.mark.parametrize("line", ["a" * 61, "0" * 9999, " " * 9999], ids=["base64", "hex", "blank"])
def test_long_output_is_weighed_in_linear_time(line):
    ran(script := Script(), "cat big", f"{line}\n" * (1_000_000 // len(line)))
    timeline = Timeline(script.diagnose(evidence=[{"quote": "release 9f3a1c7e0b"}]).entries)
    started = time.process_time()
    assert [each.standing for each in citations(timeline, observations(timeline))] == ["invented"]
    assert time.process_time() - started < 20
