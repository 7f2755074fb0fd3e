import pytest

from tests.rca.clusters import NOW, Store, pod_name
from tests.rca.samples import stamp, text_of, write

FAULTS = {}


def fault(component, words):
    def register(stage):
        FAULTS[stage.__name__] = stage, component, words

    return register


@fault("cart", "image cannot be pulled")
def unknown_tag(store):
    store.stop("cart", "ImagePullBackOff", "Failed", 'Failed to pull image "cart:1.5": not found')


@fault("cart", "memory limit")
def out_of_memory(store):
    killed = {"terminated": {"reason": "OOMKilled", "exitCode": 137, "finishedAt": stamp(NOW - 20)}}
    store.stop("cart", "CrashLoopBackOff", lastState=killed, restartCount=4)


@fault("tax", "does not exist")
def missing_config_map(store):
    store.stop(
        "tax", "ContainerCreating", "FailedMount", 'MountVolume.SetUp failed: configmap "rates" not found'
    )


@fault("cart", "uses port 9090, but it declares 8080")
def probe_on_another_port(store):
    store.pod("cart")["spec"]["containers"][0]["readinessProbe"]["httpGet"]["port"] = 9090
    store.stop(
        "cart", None, "Unhealthy", "Readiness probe failed: dial tcp 10.1.0.2:9090: connection refused"
    )


@fault("cart", "does not exist")
def caller_unready_because_its_dependency_is_down(store):
    store.stop("web", None, "Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 503")
    store.stop("cart", "CreateContainerConfigError", "Failed", 'Error: secret "cart-db" not found')


@fault("stock", "no node has room")
def no_gpu_left(store):
    store.unschedule("stock", "3 Insufficient nvidia.com/gpu")


@fault("control", "scheduler is not working")
def silent_scheduler(store):
    store.unschedule("stock")


@fault("n2", "not ready")
def lost_node(store):
    store.items["Node", "n2"]["status"]["conditions"][0] |= {
        "status": "Unknown",
        "message": "Kubelet stopped",
    }
    store.stop("stock")


@fault("n2", "fail on n2 alone")
def broken_network_plugin(store):
    for app in ("stock", "mail"):
        store.stop(app, "ContainerCreating", "FailedCreatePodSandBox", "failed to setup network for sandbox")


@fault("store", "limit of the namespace")
def quota_refuses_pods(store):
    store.refuse("mail", 'pods "mail-x" is forbidden: exceeded quota: compute, requested: limits.cpu=2')


@fault("mail", "violates PodSecurity")
def pod_security_refuses_pods(store):
    store.refuse("mail", 'pods "mail-x" is forbidden: violates PodSecurity "restricted:latest"')


@fault("policy-hook", "admission webhook")
def dead_webhook(store):
    store.refuse(
        "mail", 'failed calling webhook "check.example": Post "https://policy-hook.infra.svc:443/v": EOF'
    )


@fault("store", "has no Service")
def quota_refused_a_service(store):
    del store.items["Service", "cart"]
    store.add("ResourceQuota", "objects", status={"hard": {"services": "4"}, "used": {"services": "4"}})


@fault("cart", "selects no pod")
def mistyped_selector(store):
    store.items["Service", "cart"]["spec"]["selector"] = {"app": "carts"}


@fault("cart", "do not listen")
def wrong_target_port(store):
    store.items["Service", "cart"]["spec"]["ports"][0]["targetPort"] = 8081


@fault("web", "there is cart")
def mistyped_address(store):
    store.items["Deployment", "web"]["spec"]["template"]["spec"]["containers"][0]["env"][0]["value"] = (
        "crat:80"
    )


@fault("cart", "routed elsewhere")
def ingress_to_a_closed_port(store):
    path = {"path": "/cart", "backend": {"service": {"name": "cart", "port": {"number": 8443}}}}
    store.add("Ingress", "front", spec={"rules": [{"http": {"paths": [path]}}]})


@fault("tax", "routed elsewhere")
def one_proxy_route_unlike_the_others(store):
    routes = {"cart": "cart", "stock": "stock", "mail": "mail", "tax": "stock"}
    text = "".join(f"location /{path}/ {{\n  proxy_pass http://{to};\n}}\n" for path, to in routes.items())
    store.add("ConfigMap", "proxy", data={"nginx.conf": text})


@fault("cart", "allows it no ingress")
def new_network_policy(store):
    store.add("NetworkPolicy", "lock", spec={"podSelector": {"matchLabels": {"app": "cart"}}})


@fault("cart", "zero replicas")
def scaled_to_zero(store):
    del store.items["Pod", pod_name("cart")]
    store.items["Deployment", "cart"]["spec"]["replicas"] = 0
    store.warn("Deployment", "cart", "ScalingReplicaSet", "Scaled down replica set cart to 0", level="Normal")


@fault("web", "maximum of 3 replicas")
def autoscaler_at_its_ceiling(store):
    limited = {"type": "ScalingLimited", "status": "True", "reason": "TooManyReplicas"}
    spec = {"scaleTargetRef": {"kind": "Deployment", "name": "web"}, "maxReplicas": 3}
    store.add("HorizontalPodAutoscaler", "web", spec=spec, status={"conditions": [limited]})


def analysis(rca, store, folder):
    store.save(folder)
    return rca("analyze", folder, "--json", "-").json


@pytest.mark.parametrize("name", FAULTS)
def test_the_object_at_fault_is_named_with_its_cause(rca, tmp_path, name):
    stage, component, words = FAULTS[name]
    stage(store := Store())
    result = analysis(rca, store, tmp_path)
    top = result["issues"][0]
    assert (result["cause_found"], top["component"], result["candidates"][0]["component"]) == (
        True,
        component,
        component,
    )
    assert words in top["root_cause"]
    assert top["evidence"][0]["source"] == "cluster"


def test_warnings_that_the_cluster_outgrew_and_things_left_over_are_no_incident(rca, tmp_path):
    store = Store()
    store.warn("Pod", pod_name("cart"), "FailedScheduling", "0/3 nodes are available: 3 Insufficient cpu.")
    store.warn("Pod", pod_name("web"), "Unhealthy", "Readiness probe failed: connection refused", second=400)
    store.warn("Pod", "gone-5d8f7c6b9-bbbbb", "BackOff", "Back-off restarting failed container")
    store.warn("ReplicaSet", pod_name("tax")[:-6], "FailedCreate", 'serviceaccount "tax" not found')
    store.add("Service", "retired", spec={"selector": {"app": "retired"}})
    result = analysis(rca, store, tmp_path)
    assert (result["cause_found"], result["candidates"]) == (False, [])


def crash(store, folder, app, message):
    store.stop(app, "CrashLoopBackOff", restartCount=5)
    write(folder, text_of([(second, "FATAL", message) for second in range(1500, NOW, 60)]), f"{app}.log")


def test_a_crash_is_explained_by_its_own_log(rca, tmp_path):
    crash(store := Store(), tmp_path, "mail", "listen tcp :8080: bind: address already in use")
    top = analysis(rca, store, tmp_path)["issues"][0]
    assert (top["component"], "port is already taken" in top["root_cause"]) == ("mail", True)
    assert {each["source"] for each in top["evidence"]} == {"log", "cluster"}


def test_workloads_that_crash_with_one_complaint_point_at_their_server(rca, tmp_path):
    store = Store()
    for app in ("web", "mail"):
        crash(store, tmp_path, app, "cannot open stock database: too many connections")
    result = analysis(rca, store, tmp_path)
    assert result["candidates"][0]["component"] == "stock"
    assert {each["component"] for each in result["candidates"][1:]} == {"web", "mail"}
    assert len(result["issues"]) == 1


def test_a_fault_names_the_rollout_before_it_but_not_the_values_of_its_settings(rca, tmp_path):
    store = Store()
    store.stop("cart", "CrashLoopBackOff", "BackOff", "Back-off restarting failed container cart")
    container = {
        "name": "cart",
        "image": "registry.example/cart:1.5.0",
        "env": [{"name": "PEPPER", "value": "qx81z"}],
    }
    metadata = {"creationTimestamp": stamp(1400), "ownerReferences": [{"kind": "Deployment", "name": "cart"}]}
    store.add(
        "ReplicaSet",
        "cart-new",
        metadata=metadata,
        spec={"replicas": 1, "template": {"spec": {"containers": [container]}}},
    )
    cause = analysis(rca, store, tmp_path)["issues"][0]["root_cause"]
    assert "cart:1.5.0 (was cart:1.4.0), a change to PEPPER" in cause
    assert "qx81z" not in cause
