"""A small healthy cluster, as the API gives it, for tests to break."""

import json

from tests.rca.samples import stamp, write

NOW = 1800
APPS = {"web": "n1", "cart": "n1", "stock": "n2", "mail": "n2", "tax": "n2"}


def manifest(kind, name, **parts):
    metadata = {"name": name, "creationTimestamp": stamp(0)} | parts.pop("metadata", {})
    metadata |= {} if kind == "Node" else {"namespace": "store"}
    return {"apiVersion": "v1", "kind": kind, "metadata": metadata, **parts}


def _pod_spec(app):
    container = {
        "name": app,
        "image": f"registry.example/{app}:1.4.0",
        "ports": [{"containerPort": 8080, "name": "http"}],
        "readinessProbe": {"httpGet": {"port": 8080}},
        "env": [{"name": "CART_ADDR", "value": "cart:80"}] if app == "web" else [],
    }
    return {"containers": [container]}


def pod_name(app):
    return f"{app}-5d8f7c6b9-x2k4q"


class Store:
    def __init__(self):
        self.items = {}
        for node in ("control", "n1", "n2"):
            labels = {"node-role.kubernetes.io/control-plane": ""} if node == "control" else {}
            ready = {"type": "Ready", "status": "True", "lastHeartbeatTime": stamp(NOW)}
            self.add("Node", node, metadata={"labels": labels}, status={"conditions": [ready]})
        for number, (app, node) in enumerate(APPS.items(), 1):
            labels, replica_set = {"app": app}, pod_name(app)[:-6]
            for kind, name, owner in (
                ("Deployment", app, []),
                ("ReplicaSet", replica_set, [("Deployment", app)]),
            ):
                self.add(
                    kind,
                    name,
                    metadata={"ownerReferences": [{"kind": each, "name": title} for each, title in owner]},
                    spec={
                        "replicas": 1,
                        "template": {"metadata": {"labels": labels}, "spec": _pod_spec(app)},
                    },
                    status={"readyReplicas": 1},
                )
            running = {"name": app, "ready": True, "restartCount": 0, "state": {"running": {}}}
            self.add(
                "Pod",
                pod_name(app),
                metadata={"labels": labels, "ownerReferences": [{"kind": "ReplicaSet", "name": replica_set}]},
                spec=_pod_spec(app) | {"nodeName": node},
                status={"phase": "Running", "podIP": f"10.1.0.{number}", "containerStatuses": [running]},
            )
            ports = [{"port": 80, "targetPort": 8080}]
            self.add(
                "Service", app, spec={"selector": labels, "clusterIP": f"10.96.0.{number}", "ports": ports}
            )

    def add(self, kind, name, **parts):
        self.items[kind, name] = manifest(kind, name, **parts)

    def pod(self, app):
        return self.items["Pod", pod_name(app)]

    def warn(self, kind, name, reason, message, second=NOW - 10, level="Warning"):
        about = {"kind": kind, "name": name} | ({} if kind == "Node" else {"namespace": "store"})
        times = {"firstTimestamp": stamp(second - 300), "lastTimestamp": stamp(second)}
        said = {"type": level, "reason": reason, "message": message, "count": 5}
        self.add("Event", f"{name}.{len(self.items)}", involvedObject=about, **times, **said)

    def stop(self, app, waiting=None, reason=None, message="", **status):
        """Make the pod unready, perhaps waiting, perhaps with a warning."""
        self.pod(app)["status"]["containerStatuses"][0] |= {"ready": False, **status}
        if waiting:
            self.pod(app)["status"]["containerStatuses"][0]["state"] = {"waiting": {"reason": waiting}}
        if reason:
            self.warn("Pod", pod_name(app), reason, message)

    def unschedule(self, app, message=None):
        del self.pod(app)["spec"]["nodeName"]
        self.pod(app)["status"] = {"phase": "Pending"}
        if message:
            self.warn("Pod", pod_name(app), "FailedScheduling", f"0/3 nodes are available: {message}.")

    def refuse(self, app, message):
        del self.items["Pod", pod_name(app)]
        for key in (("Deployment", app), ("ReplicaSet", pod_name(app)[:-6])):
            self.items[key]["status"] = {"observedGeneration": 1}
        self.warn("ReplicaSet", pod_name(app)[:-6], "FailedCreate", f"Error creating: {message}")

    @property
    def listing(self):
        return {"apiVersion": "v1", "items": list(self.items.values()), "kind": "List"}

    def save(self, folder):
        return write(folder, json.dumps(self.listing, indent=4), "state.json")
