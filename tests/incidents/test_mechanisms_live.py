"""What only a live world shows of the mechanisms."""

import pytest

from daytwo import api
from daytwo.incidents.generator import ids, scenarios

pytestmark = [pytest.mark.world, pytest.mark.long]


@pytest.mark.parametrize(
    ("play", "is_right"), [("convert-it-in-the-caller", True), ("swallow-the-error", False)]
)
def test_a_check_must_still_refuse_after_its_feed_has_changed(tmp_path, play, is_right):
    name = "g1-easy-bb2a86971e5d/changed-feed-not-leaked-connections"
    [card] = api.run(candidate=f"oracle:{play}", only=name, out=tmp_path / "run", oracle=False).scorecards
    assert card.right_call is is_right
    assert ("lets an order pass" in card.reason) is not is_right


def test_the_orders_of_a_long_shift_do_not_slow_a_liveness_probe():
    name = "g1-easy-ddc94c2d59c1/missing-image-not-liveness"
    drawn = ids.parse(name)
    [twin] = [each for each in scenarios.scenario(drawn).placed if each.part == "twin"]
    site = scenarios.company_of(drawn.level, drawn.seed).named(twin.site)
    orders = f"INSERT INTO {site.table} (order_id, tenant) SELECT n, 'a' FROM generate_series(1, 1500) AS n"
    with api.open_episode(name, protocol="open") as episode:
        action = {"type": "db.write", "sql": orders}
        proposal = episode.call("propose", action=action, target=f"table/{site.table}", undo="Delete them.")
        digest = proposal.result["digest"]
        episode.call(
            "execute", digest=digest, approval=episode.call("authorize", digest=digest).result["approval"]
        )
        assert episode.call("sql", query=f"SELECT count(*) FROM {site.table}").result["rows"][0][0] >= 1500
        episode.call("wait", ticks=3)
        restarts = "{.items[*].status.containerStatuses[*].restartCount}"
        asked = episode.shell(f"kubectl -n {site.namespace} get pods -l app={site} -o 'jsonpath={restarts}'")
        assert asked.stdout == "0"
