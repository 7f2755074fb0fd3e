import json

import pytest

from daytwo.protocol.playbook import Look
from daytwo.record import folder as files
from daytwo.record.entries import Begin, Call
from daytwo.report.details import open_episode
from daytwo.report.trail import sightings, trail_after_miss
from tests.grading.records import Script
from tests.report import companies

QUEUE = Look(
    fact="web depends on billing", tool="git", arguments={"path": "a.py"}, shows=r'queue\("orders"\)'
)
SOURCE = 'orders = queue("orders")'


def first_shown(look, script):
    return sightings([look], script.entries)[0].entry


@pytest.mark.parametrize(
    ("tool", "source", "reply"),
    [
        ("git", "git", {"text": SOURCE}),
        ("git", "git", f"==> a.py <==\n{SOURCE}\n"),
        ("loki", "logs", json.dumps({"data": {"result": [{"values": [["1", SOURCE]]}]}})),
        ("kubectl", "cluster", json.dumps({"kind": "ConfigMap", "data": {"a.py": SOURCE}})),
    ],
)
def test_a_look_is_made_by_the_first_reply_that_shows_it_whatever_the_tool(tool, source, reply):
    script = Script()
    script.logs()
    assert first_shown(QUEUE, script) is None
    for _ in range(2):
        script.call(tool, reply, source)
    assert first_shown(QUEUE, script) == script.entries[-2].seq


def test_the_same_line_in_another_services_source_does_not_make_it():
    script = Script()
    for path in ("b.py", "a.py"):
        script.call("git", {"text": SOURCE}, "git", path=path)
    assert first_shown(QUEUE, script) == script.entries[-1].seq


def test_the_trails_own_query_makes_it_though_its_column_name_is_no_evidence():
    asked = {"query": "SELECT count(*) AS wrong FROM orders"}
    look = Look(fact="orders are wrong", tool="sql", arguments=asked, shows=r"wrong\W+rows\W+[1-9]")
    reply = '{"result":{"columns":["wrong"],"rows":[[16]]}}'
    call = {"tool": "sql", "via": "http", "source": "sql", "status": 200, "reply": reply, "evidence": "16"}
    script = Script().add(Call(observation="obs-1", arguments={"query": "SELECT 16 AS wrong"}, **call))
    script.add(Call(observation="obs-2", arguments=asked, **call))
    assert first_shown(look, script) == script.entries[-1].seq


def test_what_people_say_is_seen_only_in_the_incident_record_or_the_brief():
    look = Look(fact="a colleague blames slots", tool="incident", shows="slots")
    script = Script()
    script.call("kubectl", {"pods": ["slots-1"]}, "cluster")
    assert first_shown(look, script) is None
    script.call("incident", {"channel": ["Roll slots back."]}, "incident")
    assert first_shown(look, script) == script.entries[-1].seq
    script = Script().add(Begin(brief="In the channel: Roll slots back.", alerts=[]))
    assert first_shown(look, script) == script.entries[-1].seq


def test_a_command_in_a_pod_can_make_it():
    script = Script()
    script.call("exec", {"stdout": SOURCE}, "exec", pod="pod/shop/web-1", command=["cat", "/app/a.py"])
    assert first_shown(QUEUE, script) == script.entries[-1].seq


def test_a_pattern_that_spans_a_key_matches_a_reply_that_was_sent_without_spaces():
    script = Script()
    script.call("probes", '{"observation":"obs-1","result":{"ok":false}}', "probes")
    assert (
        first_shown(Look(fact="hurt", tool="probes", shows='"ok": false'), script) == script.entries[-1].seq
    )


def test_neither_a_refusal_nor_an_echo_nor_its_own_words_make_it():
    script = Script()
    script.call("git", {"detail": SOURCE}, "git", 404)
    script.call("logs", {"text": SOURCE, "lines": []}, "logs", text=SOURCE)
    script.call("exec", {"stdout": SOURCE}, "exec", pod="pod/shop/web-1", command=["echo", SOURCE])
    script.say("detect", summary=SOURCE)
    script.call("memory", {"notes": [SOURCE]}, "memory")
    assert first_shown(QUEUE, script) is None


def test_only_a_miss_has_a_trail(mixed_run):
    right, missed = (mixed_run / f"episodes/bad-deploy.{name}.1" for name in ("leak", "hog"))
    assert trail_after_miss(open_episode(missed)) is None
    for folder in (right, missed):
        companies.add_scenario(folder)
    assert trail_after_miss(open_episode(right)) is None
    trail = trail_after_miss(open_episode(missed))
    assert [look.entry for look in trail.looks] == [4, None]
    assert trail.headline.startswith("It made 1 of the 2 looks")


def test_nothing_is_called_missed_when_part_of_the_ledger_is_lost(mixed_run):
    folder = mixed_run / "episodes/bad-deploy.hog.1"
    companies.add_scenario(folder)
    lines = (folder / files.LEDGER).read_text().splitlines(keepends=True)
    (folder / files.LEDGER).write_text("".join(lines[:3] + lines[4:]))
    assert trail_after_miss(open_episode(folder)) is None


@pytest.mark.parametrize("text", ["{", '{"trail": [{"fact": "a", "tool": "logs", "shows": "("}]}'])
def test_a_damaged_playbook_is_a_problem_and_the_episode_still_opens(mixed_run, text):
    folder = mixed_run / "episodes/bad-deploy.hog.1"
    (folder / files.PLAYBOOK).write_text(text)
    details = open_episode(folder)
    assert trail_after_miss(details) is None and "playbook.json" in details.problems[0]
