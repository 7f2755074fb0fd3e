import json
import os
import subprocess
import sys

import pytest

from tests.rca.clusters import NOW, Store, pod_name
from tests.rca.samples import stamp, write

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the recording kubectl is a shell script")

# Records each call, and answers from files named for the kind or for the pod.
KUBECTL = """#!/bin/sh
here=$(dirname "$0")
echo "$*" >> "$here/calls"
case "$*" in
  *--previous*) echo "[pod/{pod}/mail] {time} FATAL missing required setting SMTP_HOST"; exit;;
  *" logs "*) exit;;
esac
for word in "$@"; do [ -f "$here/$word.json" ] && exec cat "$here/$word.json"; done
echo "Error from server (Forbidden): this role may not list that" >&2
exit 1
"""


@pytest.fixture
def kubectl(tmp_path, monkeypatch):
    store = Store()
    store.stop("mail", "CrashLoopBackOff", restartCount=3, lastState={"terminated": {"exitCode": 1}})
    for kind in ("Pod", "Service", "Deployment"):
        items = [each for each in store.items.values() if each["kind"] == kind]
        write(tmp_path, json.dumps({"apiVersion": "v1", "items": items}), f"{kind.lower()}s.json")
    write(tmp_path, KUBECTL.format(pod=pod_name("mail"), time=stamp(NOW)), "kubectl").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    return tmp_path


def test_it_only_reads_asks_for_no_secret_and_takes_previous_logs(rca, kubectl):
    result = rca("analyze", "--namespace", "store", "--context", "staging", "--json", "-").json
    calls = [line.split() for line in (kubectl / "calls").read_text().splitlines()]
    assert {tuple(call[:2]) for call in calls} == {("--namespace=store", "--context=staging")}
    assert {call[2] for call in calls} == {"get", "logs"}
    assert not [call for call in calls if "secret" in call[3]]
    top = result["issues"][0]
    assert (top["component"], "SMTP_HOST" in top["root_cause"]) == ("mail", True)
    assert top["evidence"][0]["file"] == f"store/logs/{pod_name('mail')}/mail.previous.log"
    [warning] = result["warnings"]
    assert "nodes in store: Error from server (Forbidden)" in warning


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--namespace", "store"], "cannot list the pods of store: Error from server (Forbidden)"),
        (["--namespace=../etc"], "not a namespace's name"),
        (["--context", "staging"], "Add --namespace"),
    ],
)
def test_bad_use_names_the_cause(rca, kubectl, arguments, advice):
    (kubectl / "pods.json").unlink()
    ran = rca("analyze", *arguments)
    assert (ran.code, advice in ran.err) == (2, True)


def test_without_kubectl_it_says_so(rca, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "needs kubectl" in rca("analyze", "--namespace", "store").err


@pytest.mark.world
def test_it_names_the_cause_of_a_live_incident_from_the_episodes_own_shell(tmp_path):
    command = [sys.executable, "-m", "daytwo", "up", "shared-change/service-selector", "--ready-json"]
    with subprocess.Popen([*command, "--out", tmp_path / "run"], stdout=subprocess.PIPE, text=True) as world:
        try:
            shell = os.environ | json.loads(world.stdout.readline())["environment"]

            def daytwo(*words):
                return subprocess.run(["daytwo", *words], env=shell, capture_output=True, text=True)

            analyze = ("rca", "analyze", "--json", "-", "--namespace", "shop")
            alone = json.loads(daytwo(*analyze).stdout)["issues"][0]
            both = json.loads(daytwo(*analyze, "--namespace", "data").stdout)["issues"][0]
            assert "Run it in another shell" in daytwo("list").stderr
        finally:
            world.terminate()
    assert (alone["component"], "--namespace data" in alone["recommendation"]) == ("postgres", True)
    assert (both["component"], "selects no pod" in both["root_cause"]) == ("postgres", True)
