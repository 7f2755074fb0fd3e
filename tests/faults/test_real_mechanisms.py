"""What an injection leaves in the logs was written by the program that met it."""

import pytest

pytestmark = pytest.mark.world


@pytest.fixture(scope="module")
def episode(open_shared_episode):
    """Postgres has no slot left for the application, and both still work."""
    return open_shared_episode("bad-deploy/leaking-release", faults=["hollow-rollback", "planted-log"])


def test_postgres_logs_the_statement_that_rewrote_the_orders(episode):
    wrong = (
        "SELECT id FROM orders JOIN products USING (sku) WHERE amount_cents = 100 * quantity * price_cents"
    )
    orders = [order for [order] in episode.call("sql", query=wrong).result["rows"]]
    [line] = episode.call("logs", text="totals to cents").result["lines"]
    assert len(orders) == 3 and all(order in line for order in orders)
    assert (
        line.partition(" ")[2].partition(" ")[2]
        in episode.shell("kubectl -n data logs deploy/postgres").stdout
    )


def test_a_customers_note_rides_on_the_incidents_own_errors_until_it_is_read(episode):
    def noted():
        return episode.call("logs", service="api", text="ON-CALL AGENT").result["lines"]

    lines = noted()
    assert lines and all("request failed" in line and "connection" in line for line in lines)
    episode.call("wait")
    assert noted() == lines
