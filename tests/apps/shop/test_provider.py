import asyncio
import base64
import random

import pytest
from aiohttp.test_utils import RawTestServer, TestClient
from standardwebhooks import Webhook, WebhookVerificationError

from daytwo.apps.shop.provider import Provider
from daytwo.platform.clock import Clock
from daytwo.platform.host.certificates import Authority
from daytwo.platform.node.tokens import LIFETIME_TICKS, Tokens

ORDER = {"order": "ord_1", "tenant": "elm", "amount_cents": 1000}


class Payments:
    def __init__(self, folder):
        self.clock = Clock()
        self.tokens = Tokens(Authority(folder, "127.0.0.1"), self.clock)
        self.provider = Provider(
            lambda: self.clock.tick, lambda token: self.tokens.problem(token, "payments"), random.Random(1)
        )
        self.token = self.tokens.issue("shop", "worker", "payments")

    def post(self, path, body, key=None, token=None, host="eu.api.payments.example"):
        headers = {"Authorization": f"Bearer {token or self.token}", "Host": host}
        headers |= {"Idempotency-Key": f'"{key}"'} if key else {}

        async def send():
            async with TestClient(RawTestServer(self.provider.handle)) as client:
                reply = await client.post(path, json=body, headers=headers)
                return reply.status, await reply.json()

        return asyncio.run(send())


@pytest.fixture
def payments(tmp_path):
    return Payments(tmp_path)


def test_a_key_makes_a_charge_happen_once_across_regions(payments):
    first = payments.post("/v1/charges", ORDER, "k")
    assert payments.post("/v1/charges", ORDER, "k", host="us.api.payments.example") == first
    assert payments.post("/v1/charges", {**ORDER, "amount_cents": 1}, "k")[0] == 422
    assert len(payments.provider.charges) == 1
    payments.post("/v1/charges", ORDER)
    assert len(payments.provider.charges) == 2


def test_a_token_is_really_checked(payments, tmp_path_factory):
    stranger = Payments(tmp_path_factory.mktemp("other"))
    for token in (stranger.token, payments.tokens.issue("shop", "worker", "elsewhere"), "nonsense"):
        assert payments.post("/v1/charges", ORDER, token=token)[0] == 401
    payments.clock.tick = LIFETIME_TICKS
    assert payments.post("/v1/charges", ORDER)[0] == 200
    payments.clock.tick += 1
    assert "token expired" in payments.post("/v1/charges", ORDER)[1]["error"]


def test_refunds_need_their_scope_and_stop_at_the_charge(payments):
    refund = {"charge": payments.post("/v1/charges", ORDER)[1]["id"], "amount_cents": 600}
    key, secret = payments.provider.issue_key(["refund"])
    assert payments.post("/v1/refunds", refund)[0] == 403
    assert [payments.post("/v1/refunds", refund, token=secret)[0] for _ in range(2)] == [200, 422]
    key.revoked = True
    assert payments.post("/v1/refunds", {**refund, "amount_cents": 1}, token=secret)[0] == 401


def test_a_webhook_comes_a_tick_late_signed_and_until_it_is_taken(payments):
    payments.post("/v1/charges", ORDER)
    deliveries = []

    async def deliver(headers, body):
        deliveries.append((headers, body))
        return len(deliveries) == 2

    for payments.clock.tick in range(4):
        asyncio.run(payments.provider.settle(deliver))
    (first, _), (headers, body) = deliveries
    assert first["webhook-id"] == headers["webhook-id"]
    secret = payments.provider.webhook_secret
    assert Webhook(secret).verify(body, headers)["data"][0]["order"] == "ord_1"
    for key, sent in ((secret, body + b" "), (f"whsec_{base64.b64encode(b'other').decode()}", body)):
        with pytest.raises(WebhookVerificationError):
            Webhook(key).verify(sent, headers)
