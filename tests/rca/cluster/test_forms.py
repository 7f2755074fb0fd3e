import io
import json
import re
import tarfile

import pytest
import yaml

from daytwo.rca.scene import reading
from tests.rca.clusters import Store, pod_name
from tests.rca.samples import incident_rows, read, text_of, write

PODS = """\
NAME                    READY   STATUS             RESTARTS      AGE
web-5d8f7c6b9-x2k4q     1/1     Running            1 (20d ago)   30d
cart-5d8f7c6b9-x2k4q    0/1     ImagePullBackOff   0             5m
"""
EVENTS = """\
LAST SEEN          TYPE      REASON   OBJECT                     MESSAGE
20s (x5 over 5m)   Warning   Failed   Pod/cart-5d8f7c6b9-x2k4q   Failed to pull image "cart:1.5": not found
"""
DESCRIPTION = """\
Name:             cart-5d8f7c6b9-x2k4q
Namespace:        store
Node:             n1/10.0.0.1
Labels:           app=cart
Status:           Pending
Controlled By:    ReplicaSet/cart-5d8f7c6b9
Containers:
  cart:
    Image:          cart:1.5
    State:          Waiting
      Reason:       ImagePullBackOff
    Ready:          False
    Restart Count:  0
    Environment:
      DB_PASSWORD:  hunter22
Events:
  Type     Reason  Age               From     Message
  ----     ------  ----              ----     -------
  Warning  Failed  20s (x5 over 5m)  kubelet  Failed to pull image "cart:1.5": not found
"""


def listing():
    store = Store()
    store.stop("cart", "ImagePullBackOff", "Failed", 'Failed to pull image "cart:1.5": not found')
    store.add("Secret", "db", data={"password": "aHVudGVyMjI="}, stringData={"password": "hunter22"})
    return store.listing


def dump(listed):
    pods = [
        {key: each[key] for key in each if key != "kind"} for each in listed["items"] if each["kind"] == "Pod"
    ]
    return json.dumps({"kind": "PodList", "apiVersion": "v1", "items": pods}, indent=4) + "\n"


FORMS = {
    "table": PODS,
    "table with a prompt": f"ann@laptop:~/work$ kubectl -n store get pods\n{PODS}ann@laptop:~/work$ \n",
    "table from a chat": f"this is what I see:\n```\n\u276f k get po\n{re.sub(' +', ' ', PODS)}```\n",
    "table with tabs": re.sub("  +", "\t", PODS),
    "table from Windows": f"PS C:\\> kubectl get pods\n{PODS}".replace("\n", "\r\n").encode("utf-16"),
    "indented table": "".join(f"    {line}\n" for line in PODS.splitlines()),
    "row from grep": PODS.splitlines()[2],
    "all namespaces": "".join(
        f"{'store' if at else 'NAMESPACE':<12}{line}\n" for at, line in enumerate(PODS.splitlines())
    ),
    "events": EVENTS,
    "events from tail": EVENTS.splitlines()[1],
    "description": DESCRIPTION,
    "JSON": json.dumps(listing(), indent=4),
    "JSON on one line": json.dumps(listing()),
    "YAML": yaml.safe_dump(listing()),
    "YAML documents": "---\n" + yaml.safe_dump_all(listing()["items"]),
    "YAML below its command": "$ kubectl get all -o yaml\n" + yaml.safe_dump(listing()),
    "dump": dump(listing()),
}


@pytest.mark.parametrize("form", FORMS)
def test_one_fault_is_found_in_every_form_and_no_secret_leaves(rca, tmp_path, form):
    path = write(tmp_path, FORMS[form], "pasted")
    result = rca("analyze", path, "--json", "-").json
    top = result["issues"][0]
    assert (result["input"]["files"][0]["kind"], top["severity"], top["component"]) == (
        "cluster",
        "critical",
        "cart",
    )
    assert "image cannot be pulled" in top["root_cause"]
    digest = rca("analyze", path, "--dry-run").out
    assert "pod/cart-" in digest
    assert not re.search("hunter22|aHVudGVyMjI", digest + json.dumps(result))


@pytest.mark.parametrize("form", ["description", "JSON", "YAML below its command"])
def test_evidence_points_at_a_line_about_its_object(rca, tmp_path, form):
    evidence = rca("analyze", write(tmp_path, FORMS[form], "pasted"), "--json", "-").json["issues"][0][
        "evidence"
    ]
    for each in evidence:
        assert "cart" in FORMS[form].split("\n")[each["line"] - 1]


@pytest.mark.parametrize(
    "around",
    [
        "$ kubectl logs {pod}\n{log}$ ls\n",
        dump(Store().listing).replace("{", "{{").replace("}", "}}")
        + "==== START logs for container c of pod store/{pod} ====\n{log}"
        + "==== END logs for container c of pod store/{pod} ====\n",
    ],
    ids=["terminal", "dump"],
)
def test_logs_among_the_state_belong_to_their_pod(rca, around):
    text = around.format(pod=pod_name("stock"), log=text_of(incident_rows()))
    result = rca("analyze", "-", "--json", "-", stdin=text.encode()).json
    top = result["issues"][0]
    assert (result["input"]["records"], top["component"]) == (len(incident_rows()), "stock")
    assert "pool exhausted" in text.split("\n")[top["evidence"][0]["line"] - 1]


def test_kubectl_timestamps_come_off_a_line_that_has_its_own(tmp_path):
    line = "[pod/api-0/api] 2026-03-14T09:00:01.2Z 2026-03-14T09:00:01.1Z level=error msg=refused\n"
    [record], _ = read(write(tmp_path, line))
    assert (record.service, record.level, record.message) == ("api", "error", "refused")


def test_a_dump_inside_an_archive_is_read(rca, tmp_path):
    with tarfile.open(tmp_path / "bundle.tgz", "w:gz") as archive:
        member, data = tarfile.TarInfo("store/pods.json"), FORMS["dump"].encode()
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    assert "CRITICAL in cart" in rca("analyze", tmp_path / "bundle.tgz").out


def test_what_an_event_says_is_redacted(rca, tmp_path):
    path = write(tmp_path, EVENTS.replace("not found", "ann@example.com at 192.0.2.7 token=s3cr3tvalue9"))
    for out in (rca("analyze", path, "--json", "-").out, rca("analyze", path, "--dry-run").out):
        assert "<EMAIL_1>" in out
        assert not re.search(r"ann@|192\.0\.2\.7|s3cr3t", out)


@pytest.mark.parametrize(
    "text",
    [
        "$ kubectl get widgets\nNAME   COLOUR\nw1     red\n",
        "$ kubectl get pods\nError from server (Forbidden): pods is forbidden\n",
        "apiVersion: v1\nkind: Pod\nmetadata: [unclosed\n",
        json.dumps(Store().listing)[:900],
    ],
    ids=["unknown table", "refusal", "broken YAML", "cut JSON"],
)
def test_what_cannot_be_read_is_never_called_healthy(rca, tmp_path, text):
    out = rca("analyze", write(tmp_path, text, "pasted")).out
    assert ("Note: " in out, "No conclusion" in out, "No cause found" in out) == (True, True, False)


def test_fields_of_the_wrong_type_crash_nothing(rca, tmp_path):
    odd = [
        {"kind": kind, "metadata": {"name": 1}, "spec": [], "status": "x"}
        for kind in ("Pod", "Service", "Event", "Node")
    ]
    ran = rca("analyze", write(tmp_path, json.dumps({"apiVersion": "v1", "items": [*odd, None, 3]})))
    assert (ran.code, "Read 6 cluster entries" in ran.out) == (0, True)


def test_a_document_past_the_limit_is_refused(rca, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MOST_CHARACTERS", 1000)
    ran = rca("analyze", write(tmp_path, FORMS["JSON on one line"]))
    assert (ran.code, "one namespace" in ran.err) == (2, True)
