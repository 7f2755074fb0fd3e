import shutil
from pathlib import Path

import pytest

from daytwo.apps.shop.profile import PROFILE
from daytwo.platform.delivery import desired
from daytwo.platform.delivery.autoscaling import wanted_replicas
from daytwo.platform.delivery.repository import Repository
from daytwo.platform.kube.refs import Ref
from daytwo.platform.yaml_files import ManifestError

SERVICE = "apiVersion: v1\nkind: Service\nmetadata: {name: api}\nspec: {}\n"


@pytest.mark.parametrize("text", ["deployment/shop/api", "deploy/api", "Deployments.apps/shop/api"])
def test_an_object_has_one_name_however_it_is_spelled(text):
    assert str(Ref.parse(text, "shop")) == "deployment/shop/api"


@pytest.mark.parametrize(
    "text", ["api", "widget/api", "pod/../secrets", "node/shop/a", "pod/a/b/c", "pod//a"]
)
def test_what_is_no_object_name_is_refused(text):
    with pytest.raises(ValueError, match=r"no known kind|no object name"):
        Ref.parse(text)


@pytest.mark.parametrize(
    "saved", [SERVICE, SERVICE.replace("\n", "\r\n"), f"\ufeff{SERVICE}", f"---\n{SERVICE}---\n"]
)
def test_a_manifest_reads_the_same_however_it_was_saved(saved):
    assert list(desired.manifests(PROFILE, {"apps/a.yaml": saved, "docs/b.yaml": "["})) == [
        Ref("service", "shop", "api")
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: [", "not valid YAML"),
        ("- 1", "needs `kind`"),
        ("a: &a [*a]", "more than"),
        ("[" * 50_000, "nest"),
        ("kind: ClusterRoleBinding\nmetadata: {name: me}", "outside the project"),
        (SERVICE.replace("name: api", "name: api, namespace: kube-system"), "outside the project"),
        (f"a: &a {'x' * 20_000}\nb: [{'*a,' * 10_000}]", "200,000 bytes"),
        (
            "m0: &m0 {a: 1}\n"
            + "".join(f"m{n + 1}: &m{n + 1} {{<<: [*m{n}, *m{n}, *m{n}]}}\n" for n in range(14)),
            "20,000 values",
        ),
        ("d0: &d0 []\n" + "".join(f"d{n + 1}: &d{n + 1} [*d{n}]\n" for n in range(40)), "32 levels"),
        ("a: !!bool maybe", "not valid YAML"),
        ("a: !!timestamp soon", "not valid YAML"),
        (SERVICE.replace("name: api", "name: '', generateName: api"), "no name"),
        ("---\n".join(SERVICE.replace("api", f"api{n}") for n in range(301)), "300 manifests"),
    ],
    ids=[
        *("syntax", "no manifest", "endless", "deep", "rbac", "namespace", "long alias", "merges"),
        *("deep by aliases", "bad boolean", "bad time", "nameless", "too many"),
    ],
)
def test_a_bad_manifest_names_its_file_and_the_cause(text, cause):
    with pytest.raises(ManifestError, match=rf"apps/a\.yaml.*{cause}"):
        desired.manifests(PROFILE, {"apps/a.yaml": text})


def test_dns_is_applied_first_and_workloads_after_what_they_need():
    names = ["deployment/shop/a", "sts/shop/a", "pvc/shop/a", "sa/shop/a", "deployment/kube-system/coredns"]
    files = {
        f"apps/{number}.yaml": f"kind: {ref.kind}\nmetadata: {{name: {ref.name}, namespace: {ref.namespace}}}"
        for number, ref in enumerate(map(Ref.parse, names))
    }
    assert sorted(desired.manifests(PROFILE, files), key=desired.turn) == [*map(Ref.parse, names[::-1])]


def test_write_back_keeps_an_assigned_field_only_where_git_states_it():
    live = {"kind": "Service", "spec": {"clusterIP": "10.96.0.10", "ports": [{"port": 54}]}}
    assert desired.as_live({"spec": {"clusterIP": "10.96.0.10"}}, live) == {"spec": live["spec"]}
    assert desired.as_live({"spec": {}}, live) == {"spec": {"ports": [{"port": 54}]}}
    assert desired.as_live({"imagePullSecrets": [{"name": "a"}]}, {"kind": "ServiceAccount"}) == {}


@pytest.mark.parametrize("kind", ["Deployment", "StatefulSet", "DaemonSet"])
def test_a_restart_is_no_change_to_what_git_owns(kind):
    def deployment(**metadata):
        return {"kind": kind, "spec": {"template": {"metadata": metadata}}}

    assert desired.substance(deployment(annotations={desired.RESTARTED_AT: "now"})) == desired.substance(
        deployment()
    )
    assert desired.substance(deployment(annotations={"other": "x"})) != desired.substance(deployment())


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_commits_keep_odd_names_and_text_as_text(tmp_path):
    repository = Repository(Path(shutil.which("git")), tmp_path / "shop.git", "shop.example")
    repository.create()
    odd = {'a "b"\nc.md': "data 3\ncommit x\n", "größe.md": "é"}
    first = repository.commit({**odd, "gone": ""}, "First\nM 644 inline x", "team", 1e9)
    assert repository.commit({"gone": None}, "Second", "team", 1e9) == repository.head() != first
    assert repository.files() == odd
    assert "gone" in repository.files(first)


@pytest.mark.parametrize(("orders", "floor", "replicas"), [(12, 1, 2), (12, 4, 4), (36, 1, 4), (900, 1, 6)])
def test_the_autoscaler_follows_the_load_between_its_bounds(orders, floor, replicas):
    metric = {"external": {"metric": {"name": "orders_per_tick"}, "target": {"averageValue": "10"}}}
    assert (
        wanted_replicas(
            {"minReplicas": floor, "maxReplicas": 6, "metrics": [metric]}, {"orders_per_tick": orders}
        )
        == replicas
    )
