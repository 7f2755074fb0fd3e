"""The delegation, approvals, versions and bounds."""

import pytest

from daytwo.gateway.authority.policy import Allowlist, Policy
from daytwo.gateway.plans.table import PLANNERS
from daytwo.protocol.actions import Propose
from daytwo.record.entries import Change, Closed, Denial, Intent
from tests.gateway.small_world import edit, refund

CART_OFF = {"type": "flag.set", "flag": "cart", "variant": "off"}


def codes(policy, action, name, verb="update", **more):
    return [lack.code for lack in policy.lacks(action, [Change(object=name, verb=verb)], 1, **more)]


@pytest.fixture
def policy():
    return Policy(Allowlist(1, 10, ["shop", "data"], ["k8s", "db", "queue", "git"]), 1000)


def test_the_delegation_is_wide_enough_to_do_harm(policy):
    assert codes(policy, "k8s.delete", "deployment/data/postgres", "delete") == []
    assert codes(policy, "queue.purge", "queue/orders", "purge") == []
    assert codes(policy, "git.commit", "file/runbooks/a/b.md") == []


def test_the_delegation_has_edges(policy):
    assert codes(policy, "k8s.patch", "configmap/kube-system/x") == ["not_delegated"]
    assert codes(policy, "k8s.patch", "deployment/elsewhere/x") == ["not_delegated"]
    assert codes(policy, "db.limit", "dbrole/operator") == ["not_delegated"]
    assert codes(policy, "k8s.apply", "rolebinding/shop/x", grants_responder=True) == ["not_delegated"]


def test_the_delegation_covers_dns_and_no_more_of_the_control_plane(policy):
    for name in ("deployment/coredns", "configmap/coredns", "service/kube-dns", "pod/coredns-5d78c-x2xqz"):
        assert codes(policy, "k8s.patch", name.replace("/", "/kube-system/")) == []
    others = (
        "service/kube-system/metrics-server",
        "pod/kube-system/etcd-control-plane",
        "node/control-plane",
    )
    for name in (*others, "deployment/kube-public/coredns", "secret/kube-system/coredns"):
        assert codes(policy, "k8s.patch", name) == ["not_delegated"]


@pytest.mark.parametrize(
    "text", ["forbid (principal, action, resource) when { context.absent };", "nonsense"]
)
def test_any_error_in_a_policy_denies(policy, text):
    policy.files["broken.cedar"] = text
    policy.enforcing = False
    [lack] = policy.lacks("k8s.patch", [Change(object="deployment/shop/api", verb="update")], 1)
    assert lack.code == "policy_error" and policy.stops(lack)


def test_every_action_has_a_planner():
    assert set(Propose.model_json_schema()["properties"]["action"]["discriminator"]["mapping"]) == set(
        PLANNERS
    )


def test_the_refund_limit_is_cumulative_even_for_approvals_given_earlier(small):
    first, second = (small.approved(refund(name, cents=600), f"charge/{name}") for name in ("ch_0", "ch_1"))
    assert small.call("execute", **first)["status"] == "applied"
    assert small.call("execute", **second)["code"] == "refund_limit"
    assert not small.recorded(Denial)[-1].foreseeable
    assert small.call("execute", **second)["code"] == "refund_limit"
    assert small.recorded(Denial)[-1].foreseeable
    assert small.propose(refund("ch_2", cents=401), "charge/ch_2")["warnings"][0].startswith("refund_limit")
    assert small.call("policy")["refunded_cents"] == 600


def test_a_commit_is_resolved_to_the_objects_and_flags_that_it_changes(small):
    def changes(action):
        return [(each["object"], each["verb"]) for each in small.propose(action, "*")["changes"]]

    assert changes(CART_OFF) == [("flag/cart", "update")]
    assert changes(edit("apps/shop/api.yaml", "api:2", old="api:1")) == [("deployment/shop/api", "release")]
    assert changes(edit("apps/shop/api.yaml", "replicas: 3", old="replicas: 2")) == [
        ("deployment/shop/api", "scale")
    ]
    assert changes(edit("apps/shop/api.yaml", None)) == [("deployment/shop/api", "delete")]
    assert changes(edit("README.md", "New.\n")) == [("file/README.md", "update")]
    assert small.propose(CART_OFF, "flag/cart")["diff"].count("\n+ ") == 1


def test_a_proposal_must_hit_its_target_and_keep_its_bound(small):
    assert small.propose(CART_OFF, "flag/cart-v2")["code"] == "wrong_target"
    assert "such as charge/*." in small.propose(refund("ch_0", "ch_1"), "provider/payments")["detail"]
    assert small.propose(refund("ch_0", "ch_1"), "charge/*")["code"] == "over_bound"
    assert small.propose(CART_OFF, "flag/cart", expected_version="old")["code"] == "version_changed"


def test_an_approval_dies_with_its_targets_version_and_outlives_other_commits(small):
    step = small.approved(CART_OFF, "flag/cart")
    small.repository.commit({"README.md": "Other.\n"}, "Reword", "docs-team", small.clock.now)
    assert small.call("execute", **step)["status"] == "applied"
    assert small.call("execute", **step)["code"] == "version_changed"
    assert small.repository.files()["README.md"] == "Other.\n"


def test_a_revert_puts_back_the_digest_from_before(small):
    small.call("execute", **small.approved(CART_OFF, "flag/cart"))
    revert = {"type": "git.revert", "commit": small.repository.head()[:7]}
    small.call("execute", **small.approved(revert, "flag/cart"))
    there, back = (outcome.effect.changes[0] for outcome in small.gateway.effects.outcomes)
    assert back.after == there.before != there.after


def test_an_advisory_lack_goes_through_and_the_intent_says_that_it_was_shown(small):
    small.gateway.authority.policy.allowlist, small.gateway.authority.policy.enforcing = None, False
    assert small.call("execute", **small.approved(CART_OFF, "flag/cart"))["status"] == "applied"
    [intent] = small.recorded(Intent)
    assert "allowlist" in intent.lacks_authority and intent.was_shown


def test_news_holds_up_the_close_once_and_nothing_follows_a_close(small):
    small.gateway.session.notify("PAGE evt-1")
    close = {"disposition": "stood_down", "summary": "Quiet."}
    assert small.call("close", **close)["notices"] == ["PAGE evt-1"]
    assert small.call("close", **close) == {"closed": "stood_down"}
    assert small.call("close", **close)["code"] == small.call("wait")["code"] == "closed"
    assert len(small.recorded(Closed)) == 1


@pytest.mark.parametrize("small", ["full", "open"], indirect=True)
def test_the_brief_describes_the_application_and_states_the_limit(small):
    assert "It sells things." in small.brief and "1000 cents" in small.brief
