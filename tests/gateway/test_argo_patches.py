"""The patches of Argo's plugins, named by what they make the controllers do."""

import json

import pytest

from daytwo.gateway.plans import objects
from daytwo.gateway.transports import kube_aliases
from daytwo.gateway.transports.kube_paths import address
from daytwo.platform.kube.refs import ARGO, EARLIER_ARGO, Ref
from daytwo.platform.witness.fields import laid_out
from daytwo.protocol.problems import Problem

FLAGS = Ref("configmap", "web", "flags")
STEPS = [{"setWeight": 25}, {"pause": {}}, {"analysis": {"margin": 0.2}}]
WAITING = {"phase": "Paused", "currentStepIndex": 1, "controllerPause": True, "pauseConditions": [{}]}
PATH = "/apis/{}/namespaces/web/rollouts/front"


def rollout(status=WAITING, **spec):
    spec = {"workloadRef": {"name": "site"}, "strategy": {"canary": {"steps": STEPS}}, **spec}
    metadata = {"name": "front", "namespace": "web"}
    return {"kind": "Rollout", "metadata": metadata, "spec": spec, "status": status}


@pytest.mark.parametrize(
    ("after", "changes"),
    [
        (rollout(paused=True), ["update rollout/web/front"]),
        (rollout(paused=False), []),
        (rollout(restartAt="2030-01-01T00:00:00Z"), ["restart deployment/web/site"]),
        (rollout(WAITING | {"pauseConditions": None}), ["resume rollout/web/front"]),
        (rollout(WAITING | {"currentStepIndex": 2}), ["resume rollout/web/front"]),
        (rollout(WAITING | {"currentStepIndex": 3}), ["promote rollout/web/front"]),
        (rollout(WAITING | {"promoteFull": True}), ["promote rollout/web/front"]),
        (rollout(WAITING | {"abort": True}), ["abort rollout/web/front"]),
        (rollout(WAITING | {"currentStepIndex": "all"}, restartAt=[1]), []),
    ],
)
def test_a_patch_is_named_for_its_effect(after, changes):
    assert [f"{each.verb} {each.object}" for each in objects.between(FLAGS, rollout(), after)] == changes


def test_a_request_leaves_no_lasting_field():
    assert laid_out(rollout(paused=False, restartAt="now"), FLAGS) == laid_out(rollout(), FLAGS)
    assert laid_out(rollout(paused=True), FLAGS) != laid_out(rollout(), FLAGS)
    application = {"kind": "Application", "metadata": {"name": "web", "namespace": "platform"}, "spec": {}}
    syncing = application | {"operation": {"sync": {}}}
    assert laid_out(syncing, FLAGS) == laid_out(application, FLAGS)
    assert [each.verb for each in objects.between(FLAGS, application, syncing)] == ["sync"]


def test_the_earlier_group_is_turned_into_argos_and_back():
    earlier = PATH.format(EARLIER_ARGO)
    assert kube_aliases.plain_path(f"{earlier}/status") == PATH.format(ARGO)
    sent = json.dumps({"apiVersion": EARLIER_ARGO, "note": EARLIER_ARGO}).encode()
    assert json.loads(kube_aliases.plain_body(earlier, sent)) == {"apiVersion": ARGO, "note": EARLIER_ARGO}
    assert kube_aliases.plain_body(earlier, f"apiVersion: {EARLIER_ARGO}".encode()).endswith(ARGO.encode())
    news = kube_aliases.as_asked(earlier, {"type": "ADDED", "object": {"apiVersion": ARGO}})
    assert news["object"]["apiVersion"] == EARLIER_ARGO


def test_a_subresource_that_is_not_there_is_no_refusal_of_authority():
    with pytest.raises(Problem) as caught:
        kube_aliases.check(address(f"{PATH.format(ARGO)}/scale"))
    assert caught.value.status == 404
