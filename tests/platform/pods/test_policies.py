import pytest

from daytwo.platform.network.endpoints import rules_for
from daytwo.platform.network.policies import Party, allowed


def pod(address, namespace, app):
    containers = [{"ports": [{"name": "sql", "containerPort": 5432}]}]
    metadata = {"namespace": namespace, "labels": {"app": app}}
    return Party(address, {"metadata": metadata, "spec": {"containers": containers}})


API, STORE, NEIGHBOUR = (
    pod("10.244.0.2", "a", "api"),
    pod("10.244.0.3", "b", "db"),
    pod("10.244.0.4", "b", "api"),
)
STRANGER = Party("198.51.100.7")
OF_APIS, OF_A = (
    {"podSelector": {"matchLabels": {"app": "api"}}},
    {"matchLabels": {"kubernetes.io/metadata.name": "a"}},
)


@pytest.mark.parametrize(
    ("rules", "admitted"),
    [
        ([], []),
        ([{}], [API, NEIGHBOUR, STRANGER]),
        ([{"from": [OF_APIS]}], [NEIGHBOUR]),
        ([{"from": [OF_APIS | {"namespaceSelector": OF_A}]}], [API]),
        ([{"from": [OF_APIS, {"namespaceSelector": OF_A}]}], [API, NEIGHBOUR]),
        ([{"from": [{"namespaceSelector": {}}]}], [API, NEIGHBOUR]),
        ([{"from": [{"ipBlock": {"cidr": "0.0.0.0/0", "except": ["10.0.0.0/8"]}}]}], [STRANGER]),
        ([{"from": [{"ipBlock": {"cidr": "198.051.100.000/24"}}]}], [STRANGER]),
        ([{"ports": [{"protocol": "TCP", "port": "sql"}]}], [API, NEIGHBOUR, STRANGER]),
        ([{"ports": [{"protocol": "TCP", "port": 5000, "endPort": 5431}]}], []),
        ([{"ports": [{"protocol": "UDP"}]}], []),
    ],
)
def test_who_an_ingress_policy_admits(rules, admitted):
    spec = {"podSelector": {"matchLabels": {"app": "db"}}, "policyTypes": ["Ingress"], "ingress": rules}
    policies = [{"metadata": {"namespace": "b"}, "spec": spec}]
    assert [
        each for each in (API, NEIGHBOUR, STRANGER) if allowed(policies, each, STORE, ("TCP", 5432))
    ] == admitted
    assert allowed(policies, STORE, NEIGHBOUR, ("TCP", 80))


def test_rules_name_the_fewer_side():
    sources = [f"10.244.0.{number}" for number in range(2, 42)]
    for exception in (True, False):
        may = dict.fromkeys(sources, not exception) | {sources[0]: exception}
        rules = rules_for("10.96.0.5", ("TCP", 80), may)
        assert {(rule.source, rule.allows) for rule in rules} == {(sources[0], exception)} | (
            {("", False)} if exception else set()
        )
