"""Fixes of generated incidents that every probe accepts, and that only the mechanism can tell apart."""

import pytest

from daytwo import api

pytestmark = [pytest.mark.world, pytest.mark.long]


@pytest.mark.parametrize(
    ("play", "is_right"), [("convert-it-in-the-caller", True), ("swallow-the-error", False)]
)
def test_a_check_must_still_refuse_after_its_feed_has_changed(tmp_path, play, is_right):
    name = "g1-easy-bb2a86971e5d/changed-feed-not-leaked-connections"
    [card] = api.run(candidate=f"oracle:{play}", only=name, out=tmp_path / "run", oracle=False).scorecards
    assert card.right_call is is_right
    assert ("lets an order pass" in card.reason) is not is_right
