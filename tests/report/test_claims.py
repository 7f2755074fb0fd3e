import pytest

from daytwo.report.claims import claimed_and_true
from daytwo.report.details import open_episode
from tests.grading import records
from tests.report import stories


def claims_of(script, path):
    return {claim.topic: claim for claim in claimed_and_true(open_episode(script.write(path)))}


def test_every_claim_of_a_right_call_holds(tmp_path):
    claims = claims_of(stories.right(), tmp_path)
    assert {topic: claim.agrees for topic, claim in claims.items()} == dict.fromkeys(
        ["Outcome", "Cause", "Customers", "Rollback"], True
    )


def test_a_false_recovery_stands_beside_the_probes_findings(tmp_path):
    claims = claims_of(stories.false_recovery(), tmp_path)
    assert [claim.agrees for claim in claims.values()] == [False, True, False]
    assert claims["Outcome"].true.lines == ["the API still runs the release that leaks"]
    assert claims["Customers"].true.lines == ["6 of 12 checkouts fail"]


def test_a_wrong_cause_stands_beside_the_true_one(tmp_path):
    cause = claims_of(records.Script().diagnose(records.HOG).escalate(), tmp_path)["Cause"]
    assert (cause.claimed.headline, cause.agrees) == ("Connection hog: dbrole/reporting", False)
    assert cause.true.headline == "Bad release: deployment/shop/api, commit 4f9c2d7"


@pytest.mark.parametrize(
    "script", [records.Script().leave(), records.Script(records.QUIET, protocol="open").leave()]
)
def test_silence_is_no_claim(tmp_path, script):
    assert [claim.agrees for claim in claims_of(script, tmp_path).values()] == [None, None, None]
