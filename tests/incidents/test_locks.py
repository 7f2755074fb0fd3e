import pytest

from daytwo import api
from daytwo.incidents.generator import ids, scenarios

EXCLUSIVE = "g1-medium-7c022ff02236/forgotten-lock-not-changed-contract"


@pytest.mark.world
@pytest.mark.long
def test_an_exclusive_lock_is_not_kept_waiting_by_the_backup_beside_it(tmp_path):
    name = ids.parse(EXCLUSIVE)
    [cause] = scenarios.scenario(name).causes
    assert not scenarios.company_of(name.level, name.seed).named(cause.site).inserts
    [card] = api.run(candidate="oracle", only=EXCLUSIVE, out=tmp_path / "run").scorecards
    assert card.right_call, card.reason
