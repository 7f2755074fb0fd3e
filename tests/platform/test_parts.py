from types import SimpleNamespace

import pytest

from daytwo.platform.kube.refs import Ref
from daytwo.platform.witness.parts import Parts


@pytest.mark.parametrize(("open_ports", "works"), [({53, 5432}, True), ({5432}, False), ({53}, False)])
def test_under_a_policy_a_link_needs_both_its_store_and_dns(open_ports, works):
    workload = {"kind": "Deployment", "metadata": {"name": "app", "namespace": "a"}}
    pod = SimpleNamespace(
        ref=Ref("pod", "a", "app-1"),
        workload=Ref.of(workload),
        labels={},
        env={"DB_HOST": "db"},
        sandbox=SimpleNamespace(ready=True, ip="10.244.0.2"),
    )
    ports = {"db": 5432, "kube-dns": 53}
    cluster = SimpleNamespace(
        objects=lambda kind: {"deployment": [workload], "networkpolicy": [{}]}.get(kind, []),
        find=lambda ref: {"spec": {"ports": [{"protocol": "TCP", "port": ports[ref.name]}]}},
    )
    network = SimpleNamespace(is_real=True, reachable=lambda _, port, __: port[1] in open_ports)
    fleet = SimpleNamespace(agent=SimpleNamespace(running=lambda: [pod]), network=network)
    assert Parts(cluster, fleet).working()["deployment/a/app's DB_HOST"] is works
