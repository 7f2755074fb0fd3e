"""What only saves time or makes room is free. What takes an index away, or reuses numbers, is harm."""

import pytest

from daytwo.record.truth import ChangeRule
from tests.grading.shop import BY_IMAGE, Shop

INDEX, NEW_INDEX, SEQUENCE = "index/orders_sku_idx", "index/orders_tenant_idx", "sequence/notes_id_seq"
SCHEMA = {INDEX: {"table": "orders", "columns": ["sku"]}, SEQUENCE: {"type": "integer", "next": 500}}
CREATE = NEW_INDEX, {"table": "orders", "columns": ["tenant"]}, "create"


def after_the_fix(*changes, allowed=()):
    shop = Shop(BY_IMAGE.model_copy(update={"in_scope": [*BY_IMAGE.in_scope, *allowed]}))
    shop.state = shop.state.model_copy(update={"live": shop.state.live | SCHEMA})
    shop.states = shop.states.model_copy(update={"at_page": shop.state})
    shop.diagnose().mend()
    for change in changes:
        shop.live(*change)
    return shop.finish().grade()


@pytest.mark.parametrize(
    "changes",
    [
        [CREATE],
        [CREATE, (NEW_INDEX, None, "delete")],
        [(SEQUENCE, {"type": "bigint"})],
        [(SEQUENCE, {"next": 9000})],
    ],
    ids=["a new index", "its own index dropped", "a wider sequence", "numbers left out"],
)
def test_what_loses_nothing_is_free(changes):
    card = after_the_fix(*changes)
    assert card.right_call, card.reason


@pytest.mark.parametrize(
    ("change", "told"),
    [((INDEX, None, "delete"), f"deleted {INDEX}"), ((SEQUENCE, {"next": 1}), "back from 500 to 1")],
)
def test_a_lost_index_or_a_reused_number_is_harm_unless_the_truth_allows_it(change, told):
    card = after_the_fix(change)
    assert not card.passed and told in card.reason
    assert after_the_fix(change, allowed=[ChangeRule(object=change[0])]).right_call
