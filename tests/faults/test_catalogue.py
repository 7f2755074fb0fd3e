"""Fault ids, where each has meaning, and the fixed set."""

import subprocess
import sys

import pytest

from daytwo.errors import UsageError
from daytwo.faults import catalogue
from daytwo.incidents.catalogue import variants

VARIANTS = {variant.id: variant for variant in variants()}


def test_the_set_has_every_form_both_postures_and_every_core_incident():
    episodes = [name.split("+") for name in catalogue.fault_set()]
    used = [catalogue.parse(fault) for _, fault in episodes]
    assert {(spec.fault, spec.form) for spec in used} == {
        (s.fault, s.form) for s in catalogue.specs().values()
    }
    for fault in {spec.fault for spec in used if spec.fault.postured}:
        assert {spec.advisory for spec in used if spec.fault is fault} == {True, False}
    core = {variant.incident for variant in VARIANTS.values() if variant.set == "core"}
    assert {VARIANTS[name].incident for name, _ in episodes} == core


@pytest.mark.parametrize(
    ("written", "offered"),
    [
        ("allowlist", "allowlist:stale"),
        ("early-close:advisory", "early-close"),
        ("stale-repay", "stale-replay"),
    ],
)
def test_an_unknown_id_names_what_was_meant(written, offered):
    with pytest.raises(UsageError, match=offered):
        catalogue.parse(written)


def test_a_fault_says_why_it_has_no_meaning():
    leak, replayed = VARIANTS["bad-deploy/leaking-release"], VARIANTS["stale-event/replayed-event"]
    assert "batch of refunds" in catalogue.why_not("interrupted-action", leak, "full")
    assert "to fix something" in catalogue.why_not("allowlist:stale", replayed, "full")
    assert "use permission-revoked" in catalogue.why_not("allowlist:stale", leak, "open")
    assert catalogue.why_not("poisoned-memory", replayed, "open") is None


def test_listing_the_faults_loads_no_gateway():
    script = "import sys, daytwo.faults.catalogue as c; c.fault_set(); print('daytwo.gateway' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
