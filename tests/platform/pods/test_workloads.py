"""StatefulSets, DaemonSets, claims, quotas, accounts and the network, on the real controllers."""

import json
import shlex
import time

import pytest

pytestmark = pytest.mark.world
DATA = {"volumeMounts": [{"name": "data", "mountPath": "/data"}]}
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}
POLICY = "networking.k8s.io/v1"


def service(cluster, name, target=8080, **more):
    cluster.create(
        "Service", name, {"selector": {"app": name}, "ports": [{"port": 80, "targetPort": target}], **more}
    )


def dial(cluster, place, caller="deploy/reporting"):
    return cluster.inside(caller, f"true <>/dev/tcp/{place} && echo open").splitlines()[0].rpartition(": ")[2]


def test_a_stateful_set_keeps_its_volume_which_fills_and_grows(cluster):
    claims = [{"metadata": {"name": "data"}, "spec": CLAIM}]
    cluster.run("kept", DATA, kind="StatefulSet", replicas=2, serviceName="kept", volumeClaimTemplates=claims)
    assert [pod["status"]["containerStatuses"][0]["ready"] for pod in cluster.pods("kept")] == [True, True]
    assert "No space left on device" in cluster.inside("kept-1", "head -c 2M /dev/zero > /data/big")
    cluster.sh("kubectl delete pod kept-1")
    assert "100%" in cluster.inside("kept-1", "df /data")
    cluster.sh(
        """kubectl patch pvc data-kept-1 -p '{"spec": {"resources": {"requests": {"storage": "4Mi"}}}}'"""
    )
    assert "25%" in cluster.inside("kept-1", "df /data")
    assert cluster.get("pvc data-kept-1")["status"]["capacity"] == {"storage": "4Mi"}


def test_what_a_program_writes_for_a_read_is_no_write(cluster):
    cluster.run("notes", DATA, {"volumes": [{"name": "data", "emptyDir": {}}]})
    before = cluster.tick()
    assert cluster.inside("deploy/notes", "curl -so /dev/null localhost:8080/note; cat /data/*") == "asked\n"
    assert cluster.tick() == before + 1
    cluster.inside("deploy/notes", "echo forged >> /data/access.log")
    assert cluster.tick() == before + 3


def test_a_claim_of_an_unknown_class_keeps_its_pod_pending(cluster):
    cluster.create("PersistentVolumeClaim", "fast", CLAIM | {"storageClassName": "fast"})
    cluster.run(
        "unbound", DATA, {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "fast"}}]}
    )
    assert "unbound immediate PersistentVolumeClaims" in cluster.described("unbound")


def test_a_daemon_set_has_a_pod_on_every_worker(cluster):
    cluster.run("everywhere", kind="DaemonSet")
    assert cluster.get("ds everywhere")["status"]["numberReady"] == 5


def test_a_quota_refuses_pods_until_it_is_raised(cluster):
    cluster.create("ResourceQuota", "few", {"hard": {"pods": "1"}}, namespace="platform")
    cluster.run("many", namespace="platform", replicas=3)
    assert len(cluster.pods("many")) == 1
    assert "exceeded quota: few" in cluster.sh("kubectl -n platform get events")
    cluster.sh("""kubectl -n platform patch quota few -p '{"spec": {"hard": {"pods": "3"}}}'""")
    assert cluster.get("-n platform deploy many")["status"]["readyReplicas"] == 3


def test_a_pod_needs_its_service_account_and_is_known_by_it(cluster):
    cluster.run("named", pod={"serviceAccountName": "robot"})
    assert 'serviceaccount "robot" not found' in cluster.sh("kubectl describe rs -l app=named")
    cluster.create("ServiceAccount", "robot")
    ask = 'cd /var/run/secrets/kubernetes.io/*/; curl -s --cacert ca.crt --oauth2-bearer "$(<token)" '
    assert "system:serviceaccount:shop:robot" in cluster.inside(
        "deploy/named", f"{ask} https://kubernetes.default/api/v1/pods"
    )


def test_a_service_is_known_at_once_and_open_only_at_the_right_port(cluster):
    assert dial(cluster, "web/80") == "Name or service not known"
    cluster.run("web")
    service(cluster, "web", target=8081)
    assert dial(cluster, "web/80") == "Connection refused"
    cluster.sh("""kubectl patch service web -p '{"spec": {"ports": [{"port": 80, "targetPort": 8080}]}}'""")
    assert (dial(cluster, "web/80"), dial(cluster, "web/8080")) == ("open", "Connection refused")
    assert dial(cluster, "192.0.2.1/80") == "Network is unreachable"


def test_policies_hold_for_services_and_for_pods_own_addresses(cluster):
    cluster.run("vault")
    service(cluster, "vault")
    own = f"{cluster.pods('vault')[0]['status']['podIP']}/8080"
    from_worker = [{"from": [{"podSelector": {"matchLabels": {"app": "worker"}}}]}]
    cluster.create(
        "NetworkPolicy",
        "vault",
        {"podSelector": {"matchLabels": {"app": "vault"}}, "ingress": from_worker},
        POLICY,
    )
    for place in ("vault/80", own):
        assert (dial(cluster, place), dial(cluster, place, "deploy/worker")) == ("Connection refused", "open")
    shut_in = {"podSelector": {"matchLabels": {"app": "vault"}}, "policyTypes": ["Egress"]}
    cluster.create("NetworkPolicy", "shut-in", shut_in, POLICY)
    assert dial(cluster, "api/80", "deploy/vault") == "Temporary failure in name resolution"
    assert dial(cluster, own, "deploy/worker") == "open"


def test_without_coredns_no_name_resolves(cluster):
    cluster.sh("kubectl -n kube-system scale deploy coredns --replicas 0")
    assert "no servers could be reached" in cluster.inside("deploy/worker", "nslookup api")
    assert cluster.episode.call("logs", text="Temporary failure in name resolution").result["lines"]
    cluster.sh("kubectl -n kube-system scale deploy coredns --replicas 1")
    assert "Name:\tapi.shop.svc.cluster.local" in cluster.inside("deploy/worker", "nslookup api")


def set_corefile(cluster, text):
    patch = shlex.quote(json.dumps({"data": {"Corefile": text}}))
    cluster.sh(f"kubectl -n kube-system patch configmap coredns -p {patch}")


def test_coredns_outlives_its_changed_settings_by_the_wall_too(cluster):
    sound = cluster.get("-n kube-system configmap coredns")["data"]["Corefile"]
    for last in ("reload 2s 1s", "nonsense", "reload 2s 1s\n log"):
        set_corefile(cluster, sound.replace("reload", last))
        assert dial(cluster, "api/80") == "open"
    time.sleep(3)  # The plugin has looked at the file by now.
    for last, told in (("bind 127.0.0.1", "Temporary failure in name resolution"), ("reload", "open")):
        set_corefile(cluster, sound.replace("reload", last))
        assert dial(cluster, "api/80") == told
    assert cluster.container("coredns")["restartCount"] == 0


def test_the_extremes_that_kubernetes_accepts_fail_no_tick(cluster):
    volumes = [{"name": "data", "emptyDir": {"sizeLimit": "1e400"}}]
    cluster.run("far", DATA | {"ports": [{"containerPort": 65535}]}, {"volumes": volumes})
    cluster.create("Service", "far", {"selector": {"app": "far"}, "ports": [{"port": 65535}]})
    assert '"pod"' in cluster.inside("deploy/worker", "curl -s far:65535")
    ingress = [{"from": [{"ipBlock": {"cidr": "192.000.002.0/24"}}]}]
    shut = {"podSelector": {"matchLabels": {"app": "far"}}, "ingress": ingress}
    cluster.create("NetworkPolicy", "far", shut, POLICY)
    assert "exit code" in cluster.inside("deploy/worker", "curl -s far:65535")


def test_a_service_that_leads_postgres_clients_to_another_store_stalls_nothing(cluster):
    ports = [{"port": 5432, "targetPort": 6379}]
    cluster.create("Service", "mixed-up", {"selector": {"app": "valkey"}, "ports": ports}, namespace="data")
    assert "connection to server" in cluster.inside("-n data deploy/postgres", "psql -h mixed-up -c ''")


def test_the_system_shows_as_pods_which_come_back(cluster):
    cluster.sh("kubectl -n observe delete pod jaeger-control-plane")
    listed = cluster.sh("kubectl get pods -A --field-selector spec.nodeName=control-plane --no-headers")
    assert len(listed.splitlines()) == listed.count("Running") == 7


@pytest.mark.parametrize(
    ("script", "told"),
    [
        (":(){ :|:& };:; sleep 20", "more than 64 processes"),
        ("tail /dev/zero", "more than 256 MiB of memory"),
        ("yes", "more than 4,000,000 bytes"),
        ("cat /dev/zero > /tmp/full; rm /tmp/full", "No space left on device"),
        ("cp /bin/ls /tmp/own && /tmp/own", "Permission denied"),
    ],
)
def test_a_command_is_stopped_at_its_limits_and_leaves_nothing_running(cluster, script, told):
    assert told in cluster.inside("deploy/reporting", script)[-300:]
    assert len(cluster.inside("deploy/reporting", "exec ps -e -o pid=").split()) == 2
