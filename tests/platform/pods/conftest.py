"""One world for each module. Its tests make objects of their own, which are deleted after each."""

import json
import shlex
from pathlib import Path

import pytest

IMAGE = "registry.shop.example/plain:1"


class Cluster:
    def __init__(self, episode):
        self.episode, self.made = episode, []

    def sh(self, script):
        done = self.episode.shell(script)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def create(self, kind, name, spec=None, api="v1", namespace="shop", **more):
        made = {"apiVersion": api, "kind": kind, "metadata": {"name": name, "namespace": namespace}}
        text = json.dumps(made | ({"spec": spec} if spec else {}) | more)
        self.sh(f"echo {shlex.quote(text)} | kubectl create --validate=false -f -")
        self.made.append(f"-n {namespace} {kind}/{name}")

    def run(self, name, container=None, pod=None, kind="Deployment", namespace="shop", **spec):
        containers = [{"name": "main", "image": IMAGE, **(container or {})}]
        template = {"metadata": {"labels": {"app": name}}, "spec": {"containers": containers, **(pod or {})}}
        spec |= {"selector": {"matchLabels": {"app": name}}, "template": template}
        self.create(kind, name, spec, "apps/v1", namespace)

    def get(self, words):
        return json.loads(self.sh(f"kubectl get {words} -o json"))

    def pods(self, name):
        return self.get(f"pods -A -l app={name}")["items"]

    def container(self, name):
        [pod] = self.pods(name)
        return pod["status"]["containerStatuses"][0]

    def described(self, name):
        return " ".join(self.sh(f"kubectl describe pods -l app={name}").split())

    def inside(self, workload, script):
        """All that it prints, however it ends."""
        done = self.episode.shell(f"kubectl exec {workload} -- bash -c {shlex.quote(script)} 2>&1")
        return done.stdout

    def wait(self, ticks=1):
        self.episode.call("wait", ticks=ticks)

    def tick(self):
        return self.episode.call("wait", ticks=1).tick


@pytest.fixture(scope="module")
def workshop(open_shared_episode):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DAYTWO_INCIDENTS", str(Path(__file__).with_name("workshop.py")))
        yield open_shared_episode("workshop/sound", protocol="open")


@pytest.fixture
def cluster(workshop):
    cluster = Cluster(workshop)
    yield cluster
    for words in reversed(cluster.made):
        cluster.sh(f"kubectl delete --ignore-not-found --wait=false {words}")
