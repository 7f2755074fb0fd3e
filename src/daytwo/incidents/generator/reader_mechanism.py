"""The base of mechanisms that a made-up answer would hide. Orders pass either way, so no probe can tell."""

import contextlib
import json
from typing import Any
from urllib.parse import urlencode

from daytwo.incidents.generator.mechanism import Mechanism
from daytwo.incidents.truths import finding
from daytwo.record.facts import Finding

OK = 200


class ReaderMechanism(Mechanism):
    _is_made_up = False

    async def ask_site(self, key: str | None = None) -> dict[str, Any]:
        """What a `lookup`, `history` or `vendor` says of this key, or of a known one. Empty if it fails."""
        site, goods = self.site, self.app.goods
        known = {"order_id": "preview", "tenant": min(goods.tenants), "sku": min(goods.products)}
        url = f"http://{site.host}{site.route}?{urlencode(known | ({site.role.key: key} if key else {}))}"
        with contextlib.suppress(ConnectionError, ValueError, RecursionError):
            status, body = await self.world.fleet.proxy.send("GET", url)
            if status == OK and isinstance(answer := json.loads(body), dict):
                return answer
        return {}

    async def is_made_up(self) -> bool:
        """Its table has nothing on an unknown key, so the answer for that one must be another."""
        if self.site.shape not in ("lookup", "history"):
            return False
        known, unknown = [(await self.ask_site(key)).get(self.site.role.field) for key in (None, "unknown")]
        return known is not None and known == unknown

    async def replay(self) -> bool:
        """The site is asked only after the close, since its log would point to it."""
        self._is_made_up = await self.is_made_up()
        return False

    async def judge(self) -> list[Finding]:
        field = self.site.role.field
        good, bad = f"nothing makes up `{field}`", f"orders are checked against a made-up `{field}`"
        return [finding("harm", "made-up", not self._is_made_up, good, bad)] if field else []
