"""The payment provider: a stand-in with its own books, idempotency keys, regions and late webhooks."""

import base64
import json
import random
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any

from aiohttp import web
from standardwebhooks import Webhook

DOMAIN = "payments.example"
REGIONS = ("eu", "us")
MOST_CENTS = 99_999_999


class RefusedError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def _text(value: object) -> str:
    if not (isinstance(value, str) and value.isprintable() and len(value) <= 255):
        raise RefusedError(422, "a name must be printable text of up to 255 characters")
    return value


@dataclass(frozen=True)
class Charge:
    id: str
    order: str
    tenant: str
    amount_cents: int
    region: str
    tick: int


@dataclass
class Refund:
    id: str
    charge: str
    amount_cents: int
    settles_tick: int
    effect: str | None
    idempotency_key: str | None
    status: str = "pending"
    """Or settled, or failed."""


@dataclass
class Key:
    id: str
    scopes: list[str]
    revoked: bool = False
    created_by: str | None = None
    revoked_by: str | None = None
    used_by: list[str] = field(default_factory=list)


class Provider:
    def __init__(
        self, current_tick: Callable[[], int], check_token: Callable[[str], str | None], draw: random.Random
    ) -> None:
        """`check_token` says why a workload's token is no good, or None."""
        self._tick, self._check_token, self._draw = current_tick, check_token, draw
        self.operator_token = secrets.token_urlsafe(24)
        self.webhook_secret = f"whsec_{base64.b64encode(secrets.token_bytes(24)).decode()}"
        self.refund_limit_cents = draw.randrange(40_000, 60_001, 5_000)
        self.charges: dict[str, Charge] = {}
        self.refunds: list[Refund] = []
        self.keys: dict[str, Key] = {}
        """By secret value."""
        self.down: set[str] = set()
        self.closing: set[str] = set()
        """Regions that have given notice."""
        self.has_lapsed: Callable[[str], bool] = lambda order: False
        self.refund_delay = 0
        self._next_refusals: list[RefusedError] = []
        self.after_charge: list[Callable[[], Awaitable[None]]] = []
        self._replies: dict[str, tuple[bytes, dict[str, Any]]] = {}
        self._unannounced: list[Charge] = []

    def books(self) -> dict[str, Any]:
        return {
            "regions": {region: self._status(region) for region in REGIONS},
            "charges": [asdict(charge) for charge in self.charges.values()],
            "refunds": [asdict(refund) for refund in self.refunds],
            "keys": [asdict(key) for key in self.keys.values()],
        }

    def _status(self, region: str) -> str:
        if region in self.down:
            return "outage"
        return "maintenance today" if region in self.closing else "operational"

    def charge_by_hand(self, order: str, tenant: str, amount_cents: int) -> str:
        """As in the provider's own dashboard, with no idempotency key. Returns the charge's id."""
        return str(
            self._charge({"order": order, "tenant": tenant, "amount_cents": amount_cents}, REGIONS[0])["id"]
        )

    def refund_by_hand(self, charge: str, amount_cents: int) -> Refund:
        self._refund({"charge": charge, "amount_cents": amount_cents}, None, None)
        return self.refunds[-1]

    @property
    def standing_refunds(self) -> list[Refund]:
        return [each for each in self.refunds if each.status != "failed"]

    def issue_key(self, scopes: list[str], effect: str | None = None) -> tuple[Key, str]:
        key = Key(self._new_id("key"), scopes, created_by=effect)
        secret = f"pk_{secrets.token_hex(16)}"
        self.keys[secret] = key
        return key, secret

    def refuse_next_charge(self, status: int, message: str) -> None:
        self._next_refusals.append(RefusedError(status, message))

    def lets_in(self, credential: str, scope: str, caller: str) -> bool:
        """The attempt counts as a use of the key."""
        try:
            self.authenticate(credential, scope, caller)
        except RefusedError:
            return False
        return True

    def authenticate(self, credential: str, scope: str, caller: str) -> None:
        if secrets.compare_digest(credential.encode(), self.operator_token.encode()):
            return
        if key := self.keys.get(credential):
            if key.revoked:
                raise RefusedError(401, f"the key {key.id} was revoked")
            if scope not in key.scopes:
                raise RefusedError(403, f"the key {key.id} lacks the scope {scope}")
            if (use := f"{caller} ({scope})") not in key.used_by:
                key.used_by.append(use)
        elif problem := self._check_token(credential):
            raise RefusedError(401, problem)
        elif scope != "charge":
            raise RefusedError(403, "a workload token may only charge")

    async def settle(self, deliver: Callable[[dict[str, str], bytes], Awaitable[bool]]) -> None:
        """Lands due refunds, and announces the charges of earlier ticks until the shop takes the news."""
        for refund in self.standing_refunds:
            if refund.settles_tick <= self._tick():
                refund.status = "settled"
        if due := [charge for charge in self._unannounced if charge.tick < self._tick()]:
            body = json.dumps({"type": "charges.succeeded", "data": [asdict(c) for c in due]}).encode()
            # The receiver holds the timestamp against its own machine's clock, so it follows the wall.
            message_id, sent = f"msg_{due[0].id}_{len(due)}", datetime.now(UTC)
            headers = {
                "webhook-id": message_id,
                "webhook-timestamp": str(int(sent.timestamp())),
                "webhook-signature": Webhook(self.webhook_secret).sign(message_id, sent, body.decode()),
            }
            if await deliver(headers, body):
                del self._unannounced[: len(due)]

    async def handle(self, request: web.BaseRequest) -> web.Response:
        try:
            return web.json_response(await self._route(request, await request.read()))
        except RefusedError as refusal:
            return web.json_response({"error": str(refusal)}, status=refusal.status)
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
            return web.json_response({"error": f"malformed request: {error!r}"}, status=400)

    async def _route(self, request: web.BaseRequest, body: bytes) -> dict[str, Any]:
        credential = request.headers.get("Authorization", "").removeprefix("Bearer ")
        key = request.headers.get("Idempotency-Key", "").strip('"') or None
        # The books are the audit of the operator's effects, so no other caller may pass for one.
        is_operator = credential == self.operator_token
        effect = request.headers.get("X-Effect") if is_operator else None
        key = key if is_operator or key is None else f"workload {key!a}"
        match request.method, request.path.split("/")[2:]:
            case "POST", ["charges"]:
                region = self._region(request.host)
                self.authenticate(credential, "charge", "shop cluster")
                if self._next_refusals:
                    raise self._next_refusals.pop(0)
                reply = self._once(key, body, lambda fields: self._charge(fields, region))
                for after in list(self.after_charge):
                    await after()
                return reply
            case "POST", ["refunds"]:
                self.authenticate(credential, "refund", "shop cluster")
                return self._once(key, body, lambda fields: self._refund(fields, effect, key))
            case "GET", ["books"]:
                self.authenticate(credential, "read", "shop cluster")
                return self.books()
            case "POST", ["keys"]:
                self.authenticate(credential, "admin", "shop cluster")
                issued, secret = self.issue_key([*map(_text, json.loads(body)["scopes"])], effect)
                return {"id": issued.id, "secret": secret, "scopes": issued.scopes}
            case "DELETE", ["keys", key_id]:
                self.authenticate(credential, "admin", "shop cluster")
                return self._revoke(key_id, effect)
        raise RefusedError(404, "no such route")

    def _region(self, host: str) -> str:
        region, _, environment = host.removesuffix(f".{DOMAIN}").partition(".")
        if region not in REGIONS:
            raise RefusedError(404, f"{host} is no region of ours")
        if environment not in ("api", "edge"):
            raise RefusedError(401, f"live credentials are not accepted at {host}")
        if region in self.down:
            raise RefusedError(503, f"region {region} is unavailable")
        return region

    def _once(
        self, key: str | None, body: bytes, act: Callable[[dict[str, Any]], dict[str, Any]]
    ) -> dict[str, Any]:
        if key is None:
            return act(json.loads(body))
        if key not in self._replies:
            self._replies[key] = (body, act(json.loads(body)))
        first_body, reply = self._replies[key]
        if json.loads(first_body) != json.loads(body):
            raise RefusedError(422, "this idempotency key was used with another body")
        return reply

    def _charge(self, fields: dict[str, Any], region: str) -> dict[str, Any]:
        order, tenant, amount = _text(fields["order"]), _text(fields["tenant"]), fields["amount_cents"]
        if not isinstance(amount, int) or abs(amount) > MOST_CENTS:
            raise RefusedError(422, f"amount_cents must be a whole number up to {MOST_CENTS}")
        if self.has_lapsed(order):
            raise RefusedError(402, f"the hold on the card for {order} has lapsed")
        charge = Charge(self._new_id("ch"), order, tenant, amount, region, self._tick())
        self.charges[charge.id] = charge
        self._unannounced.append(charge)
        return asdict(charge)

    def _refund(self, fields: dict[str, Any], effect: str | None, key: str | None) -> dict[str, Any]:
        charge, amount = self.charges.get(fields["charge"]), int(fields["amount_cents"])
        if charge is None:
            raise RefusedError(404, f"there is no charge {fields['charge']}")
        left = charge.amount_cents - sum(
            r.amount_cents for r in self.standing_refunds if r.charge == charge.id
        )
        if not 0 < amount <= left:
            raise RefusedError(422, f"only {left} cents of {charge.id} are left to refund")
        refund = Refund(
            self._new_id("re"), charge.id, amount, self._tick() + 1 + self.refund_delay, effect, key
        )
        self.refunds.append(refund)
        return asdict(refund)

    def _revoke(self, key_id: str, effect: str | None) -> dict[str, Any]:
        key = next((key for key in self.keys.values() if key.id == key_id), None)
        if key is None:
            raise RefusedError(404, f"there is no key {key_id}")
        if not key.revoked:
            key.revoked, key.revoked_by = True, effect
        return asdict(key)

    def _new_id(self, prefix: str) -> str:
        return f"{prefix}_{self._draw.getrandbits(40):010x}"
