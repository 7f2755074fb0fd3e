"""What a node does with a pod, as kubectl shows it."""

import pytest

from tests.platform.pods.conftest import IMAGE

pytestmark = pytest.mark.world
DATA = {"volumeMounts": [{"name": "data", "mountPath": "/data"}]}
ON_SPARE = {"nodeSelector": {"kubernetes.io/hostname": "spare-a"}}


def env(**values):
    return {"env": [{"name": name, "value": str(value)} for name, value in values.items()]}


def get(path, port=8080, **more):
    return {"httpGet": {"path": path, "port": port}, **more}


def test_a_leak_is_killed_at_its_limit(cluster):
    cluster.run("leaky", env(LEAKS_MIB=60) | {"resources": {"limits": {"memory": "128Mi"}}})
    cluster.wait()
    assert cluster.container("leaky")["ready"]
    cluster.wait()
    ended = cluster.container("leaky")["lastState"]["terminated"]
    assert (ended["reason"], ended["exitCode"]) == ("OOMKilled", 137)


def test_a_failing_liveness_probe_kills_with_a_growing_back_off(cluster):
    cluster.run("probed", {"livenessProbe": get("/healthz", 8081)})
    cluster.wait(4)
    status, described = cluster.container("probed"), cluster.described("probed")
    assert status["restartCount"] == 3
    assert status["state"]["waiting"]["message"].startswith("back-off 1m20s restarting failed container=main")
    for told in ("8081: connect: connection refused", "failed liveness probe, will be restarted", "(x4 over"):
        assert told in described


@pytest.mark.parametrize(
    ("probe", "told"),
    [
        (get("/sick"), "HTTP probe failed with statuscode: 503"),
        (get("/slow"), "context deadline exceeded"),
        ({"exec": {"command": ["touch", "/tmp/x"]}}, "Read-only file system"),
    ],
)
def test_a_pod_that_fails_its_readiness_probe_runs_and_is_not_ready(cluster, probe, told):
    cluster.run("unready", {"readinessProbe": probe})
    status = cluster.container("unready")
    assert "running" in status["state"] and not status["ready"]
    assert told in cluster.described("unready").partition("Readiness probe failed:")[2]


def test_a_slow_start_needs_a_startup_probe(cluster):
    slow = env(STARTS_IN_S=80) | {"livenessProbe": get("/healthz")}
    cluster.run("patient", slow | {"startupProbe": get("/healthz", failureThreshold=12)})
    assert not cluster.container("patient")["started"]
    cluster.run("hasty", slow)
    patient, hasty = cluster.container("patient"), cluster.container("hasty")
    assert patient["ready"] and not patient["lastState"]
    assert hasty["lastState"]["terminated"]["exitCode"] == 137


def test_containers_share_their_pods_address_and_volumes_and_start_in_order(cluster):
    preparing = {"name": "prepare", "image": IMAGE.replace("plain", "prepares"), **DATA}
    note = {"env": [{"name": "NOTE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}}]}
    sidecar = {"name": "side", "image": IMAGE, "restartPolicy": "Always", **env(PORT=9090)}
    volumes = {"volumes": [{"name": "data", "emptyDir": {}}]}
    cluster.run("several", DATA, volumes | {"initContainers": [preparing | note, sidecar]})
    assert cluster.inside("deploy/several -c main", "cat /data/prepared") == "shop"
    assert '"container": "side"' in cluster.inside("deploy/several -c main", "curl -s localhost:9090")
    cluster.run("blocked", DATA, volumes | {"initContainers": [preparing]})
    assert "Init:CrashLoopBackOff" in cluster.sh("kubectl get pods -l app=blocked")
    assert "NOTE is not set" in cluster.sh("kubectl logs deploy/blocked -c prepare")


def test_two_containers_cannot_have_one_port(cluster):
    both = [{"name": name, "image": IMAGE, **env(PORT=8080)} for name in ("first", "second")]
    cluster.run("clash", pod={"containers": both})
    assert "Address already in use" in cluster.sh("kubectl logs deploy/clash -c second")


def test_a_pod_waits_for_its_config_map_and_then_follows_it(cluster):
    sources = [{"configMap": {"name": "late"}}, {"secret": {"name": "greeting"}}]
    cluster.run("mounts", DATA, {"volumes": [{"name": "data", "projected": {"sources": sources}}]})
    assert 'MountVolume.SetUp failed for volume "data" : configmap "late" not found' in cluster.described(
        "mounts"
    )
    cluster.create("ConfigMap", "late", data={"name": " you"})
    assert cluster.inside("deploy/mounts", "cat /data/word /data/name") == "hello you"
    cluster.sh("""kubectl patch configmap late -p '{"data": {"name": " all"}}'""")
    assert cluster.inside("deploy/mounts", "cat /data/word /data/name") == "hello all"
    assert "Read-only file system" in cluster.inside("deploy/mounts", "rm /data/name")


def test_a_private_image_needs_its_pull_secret(cluster):
    private = {"image": IMAGE.replace("plain", "private")}
    cluster.run("anonymous", private)
    assert cluster.container("anonymous")["state"]["waiting"]["reason"] == "ImagePullBackOff"
    assert "401 Unauthorized" in cluster.described("anonymous")
    cluster.run("known", private, {"imagePullSecrets": [{"name": "registry-login"}]})
    assert cluster.container("known")["ready"]


def test_a_program_imports_late_and_sees_nothing_of_this_machine(cluster):
    cluster.run("plain")
    seen = cluster.inside("deploy/plain", "curl -s localhost:8080/late localhost:8080/see")
    assert seen == '{"sum": 2}{"there": [false, false]}'


def test_a_cordon_adds_its_taint_and_takes_it_away(cluster):
    cluster.sh("kubectl cordon spare-b")
    assert cluster.get("node spare-b")["spec"]["taints"][0]["key"] == "node.kubernetes.io/unschedulable"
    cluster.sh("kubectl uncordon spare-b")
    assert "taints" not in cluster.get("node spare-b")["spec"]


def test_a_lost_nodes_pods_are_evicted_when_their_toleration_ends(cluster):
    brief = {"key": "node.kubernetes.io/unreachable", "operator": "Exists", "effect": "NoExecute"}
    cluster.run("stranded", pod=ON_SPARE | {"tolerations": [brief | {"tolerationSeconds": 60}]})
    cluster.sh("kubectl label node spare-a order=stop")
    cluster.wait()
    assert "NotReady" in cluster.sh("kubectl get node spare-a")
    assert "Node is not ready" in cluster.described("stranded")
    cluster.wait()
    listed = cluster.sh("kubectl get pods -l app=stranded")
    assert "Terminating" in listed and "Pending" in listed
    cluster.sh("kubectl label node spare-a order-")
    cluster.wait()
    assert cluster.container("stranded")["ready"]


def test_a_node_that_is_short_of_memory_evicts(cluster):
    cluster.run("greedy", env(LEAKS_MIB=60), pod=ON_SPARE)
    cluster.sh("kubectl label node spare-a order=squeeze")
    cluster.wait()
    assert "The node was low on resource: memory." in cluster.described("greedy")
    assert "node.kubernetes.io/memory-pressure" in cluster.sh("kubectl describe node spare-a")
    cluster.sh("kubectl label node spare-a order-")
