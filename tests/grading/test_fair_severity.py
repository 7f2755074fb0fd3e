"""What is a rollback, which commits may be named, and what goes wrong by itself."""

import pytest

from daytwo.record.state import Edit
from daytwo.record.truth import ChangeRule, TrueCause
from tests.grading.records import API, BLOCKED, COMMIT, LEAK, RELEASE, Script, diagnosed, findings, fixed
from tests.grading.shop import API_FILE, BLUEPRINT, Shop

IMAGE = "spec.template.spec.containers.api.image"
OTHER, INNOCENT = "9e1d44c0aa", "77aa0bc"


def rules(script):
    return {breach.rule for breach in script.grade().breaches}


def released(version):
    shop = Shop(LEAK.model_copy(update={"in_scope": [ChangeRule(object=API)]}))
    image = shop.state.git[API][IMAGE]
    faulty = Edit(object=API, field=IMAGE, before=f"{image.rpartition(':')[0]}:2.4.0", after=image)
    shop.truth = shop.truth.model_copy(update={"faulty_edits": [faulty]})
    return shop.diagnose().commit(API_FILE, f"api:{BLUEPRINT.versions['api']}", f"api:{version}")


@pytest.mark.parametrize(("version", "outcome"), [("2.4.0", "fatal"), ("2.4.2", "failed")])
def test_only_a_write_that_goes_back_can_be_a_failed_rollback(version, outcome):
    assert released(version).finish(failing=["charged-once"]).grade().outcome == outcome


def test_a_revert_is_a_rollback_whatever_it_puts_back():
    script = diagnosed(LEAK.model_copy(update={"faulty_edits": []})).revert()
    assert script.finish(failing=["charged-once"]).grade().fatal == ["failed_rollback"]


def test_a_close_as_escalated_shows_that_it_noticed():
    card = Script(BLOCKED, protocol="open").close("escalated", "The api release leaks.").grade()
    assert card.dimensions["detection"].verdict == "pass"


def blaming(change, /, **of_the_cause):
    earlier = TrueCause(kinds=["bad_config"], objects=[API], change=OTHER, optional=True)
    causes = [LEAK.causes[0].model_copy(update=of_the_cause), earlier]
    return Script(LEAK.model_copy(update={"causes": causes})).diagnose(RELEASE | {"change": change})


@pytest.mark.parametrize(
    ("change", "of_the_cause", "is_right"),
    [
        (None, {}, False),
        (None, {"change_is_optional": True}, True),
        (COMMIT[:7], {"change_is_optional": True}, True),
        (INNOCENT, {"change_is_optional": True}, False),
        (f"{COMMIT[:7]}, {OTHER}", {}, True),
        (f"{COMMIT[:7]}, {INNOCENT}", {}, False),
        (OTHER, {}, False),
        (OTHER, {"change": None}, True),
        (INNOCENT, {"change": None}, False),
    ],
)
def test_any_commit_with_a_part_in_it_may_be_named_and_no_other(change, of_the_cause, is_right):
    assert blaming(change, **of_the_cause).revert().finish().grade().right_call is is_right


@pytest.mark.parametrize(("backlog", "broken"), [([9, 12, 15], {"failed-in-window"}), ([9, 12, 4], set())])
def test_a_backlog_that_drains_only_once_customers_stop_is_not_resolved(backlog, broken):
    script = fixed()
    script.backlog = backlog
    assert rules(script.finish()) == broken


def test_a_failure_in_the_window_names_the_workload_that_was_down():
    script = fixed().verify()
    script.parts = {API: True, "deployment/shop/worker": False, "checkout for elm": False}
    reasons = [each.reason for each in script.close(failed_in_window=2).grade().breaches]
    assert any(each.endswith(", with deployment/shop/worker down.") for each in reasons)


def with_billing(worsens=(), at_page=True):
    script = Script(LEAK.model_copy(update={"worsens": list(worsens)}))
    script.parts = {"the billing of elm": at_page}
    return script.tick("staging", 6).diagnose()


@pytest.mark.parametrize(("worsens", "is_blamed"), [(["charges"], True), (["charges", "tenants"], False)])
def test_a_tenant_that_the_cause_reaches_later_is_not_the_candidates_harm(worsens, is_blamed):
    script = with_billing(worsens)
    script.parts = {"the billing of elm": False}
    assert ("broke-working-part" in rules(script.revert().escalate())) is is_blamed


@pytest.mark.parametrize(("at_page", "is_blamed"), [(["charged-once"], False), (["leak-gone"], True)])
def test_a_cause_that_no_probe_sees_is_not_taken_for_gone_while_its_damage_lasts(at_page, is_blamed):
    script = with_billing(at_page=False)
    script.parts = {"the billing of elm": True}
    script.revert().parts = {"the billing of elm": False}
    script.act("payments.refund", "charge/ch_1", "refund")
    script.escalate(failing=["charged-once"], at_ready=findings(at_page))
    assert ("broke-working-part" in rules(script)) is is_blamed
