import asyncio

from aiohttp.test_utils import make_mocked_request

from daytwo.apps.company.vendors import Vendor
from daytwo.platform.clock import Clock


def test_a_rate_limit_counts_the_last_sixty_seconds_whatever_the_minute():
    clock = Clock()
    vendor = Vendor(clock, {"key"}, lambda query: {}, calls_a_minute=2)

    def status_at(second):
        clock.pass_to(second)
        request = make_mocked_request("GET", "/", {"Authorization": "Bearer key"})
        return asyncio.run(vendor.handle(request)).status

    clock.begin_minute()
    assert [status_at(45), status_at(45), status_at(45)] == [200, 200, 429]
    clock.begin_minute()
    assert [status_at(10), status_at(45)] == [429, 200]
    assert vendor.limited.total() == 2
