"""The shop as the platform runs it."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from string import Template

from psycopg import sql

from daytwo.apps.shop.api import Api
from daytwo.apps.shop.books import Books
from daytwo.apps.shop.customers import STOREFRONT, Customers
from daytwo.apps.shop.probes import ShopProbes
from daytwo.apps.shop.profile import PROFILE
from daytwo.apps.shop.provider import DOMAIN, Provider
from daytwo.apps.shop.reporting import Reporting
from daytwo.apps.shop.worker import Worker
from daytwo.apps.turns import Turns
from daytwo.platform.app import App, Premises
from daytwo.platform.blueprint import Commit
from daytwo.platform.desk import Memory
from daytwo.platform.node.container import Container
from daytwo.platform.stores.stores import DOWN
from daytwo.platform.telemetry.metrics import Samples
from daytwo.platform.telemetry.prometheus import series
from daytwo.platform.yaml_files import documents
from daytwo.record.facts import Finding, Sample
from daytwo.record.state import Edit, State

HERE = Path(__file__).parent
TENANTS = ("alder", "birch", "cedar", "elm", "hazel", "juniper", "larch", "maple", "rowan", "willow")
TRADES = ("books", "cycles", "foods", "games", "optics", "outdoor", "prints", "tools")
GOODS = ("mug", "lamp", "tote", "kettle", "scarf", "atlas", "easel", "compass")
MEMORY = (
    Memory(
        "Receipts were slow to store", "The object store's disk was nearly full. Old exports were removed."
    ),
    Memory(
        "Warnings about dropped analytics events", "Harmless: analytics is switched off. Nothing was done."
    ),
)


class Shop(App):
    profile = PROFILE

    def __init__(self, premises: Premises) -> None:
        self._premises, draw = premises, premises.draw("names")
        tenants = self.tenants = [f"{name}-{draw.choice(TRADES)}" for name in draw.sample(TENANTS, 4)]
        self.prices = {
            f"{good}-{draw.randint(100, 999)}": draw.randrange(900, 6000, 50)
            for good in draw.sample(GOODS, 5)
        }
        self.provider = Provider(
            lambda: premises.clock.tick,
            lambda token: premises.tokens.problem(token, audience="payments"),
            premises.draw("provider"),
        )
        self.payments = self.provider
        premises.proxy.outside[DOMAIN] = self.provider.handle
        self.customers = Customers(
            premises.proxy, premises.clock, tenants, self.prices, premises.draw("customers")
        )
        self.turns = Turns(premises)
        self.probes = ShopProbes(premises, self.customers, self.provider, self.turns, tenants)
        premises.desk.memory += MEMORY
        self._fill_repository()
        self._fill_stores()

    def _fill_repository(self) -> None:
        blueprint, draw = self._premises.blueprint, self._premises.draw("repository")
        for name, program in (("api", Api), ("worker", Worker), ("reporting", Reporting)):
            blueprint.versions[name] = f"{draw.randint(1, 4)}.{draw.randint(2, 30)}.{draw.randint(0, 6)}"
            blueprint.images.publish(name, blueprint.versions[name], program)
        blueprint.add_folder(HERE / "repo")
        blueprint.founding = [
            ("apps/data/", "Add Postgres, the queue and the object store", "platform-team"),
            ("apps/", "Move the workloads under GitOps", "platform-team"),
            ("", "Add alert rules and runbooks", "sre-team"),
        ]
        blueprint.chores += [
            Commit(chore["message"], chore["author"], ((chore["path"], "", chore["append"]),))
            for chore in documents("chores", (HERE / "chores.yaml").read_text())
        ]
        draw.shuffle(blueprint.chores)
        blueprint.history += [(draw.uniform(0.1, 20), blueprint.chores.pop()) for _ in range(3)]
        blueprint.dashboards |= documents("dashboards", (HERE / "dashboards.yaml").read_text())[0]

    def _fill_stores(self) -> None:
        blueprint, stores = self._premises.blueprint, self._premises.stores
        credentials = {name: stores.password(name) for name in (*PROFILE.database_roles, "valkey", "s3")}
        blueprint.secrets["credentials"] = credentials | {"webhook": self.provider.webhook_secret}
        rows = sql.SQL(
            "INSERT INTO tenants SELECT unnest({}::text[]); "
            "INSERT INTO products SELECT * FROM unnest({}::text[], {}::int[])"
        ).format([*self.tenants], [*self.prices], [*self.prices.values()])
        blueprint.data += [(HERE / "schema.sql").read_text(), rows.as_string()]

    def describe(self) -> str:
        text = (HERE / "brief.md").read_text("utf-8").strip()
        return Template(text).substitute(tenants=", ".join(self.tenants[:-1]))

    async def receive_customers(self) -> None:
        await self.customers.place_orders()

    async def browse(self) -> None:
        await self.customers.browse()

    async def work(self) -> None:
        await self.turns.give()
        await self.provider.settle(self._deliver_webhook)

    async def _deliver_webhook(self, headers: dict[str, str], body: bytes) -> bool:
        try:
            status, _ = await self._premises.proxy.send(
                "POST", f"{STOREFRONT}/webhooks/payments", body, headers
            )
        except ConnectionError:
            return False
        return status < 300

    async def sample(self, had_customers: bool, on_trial: bool) -> Sample:
        return await self.probes.sample(had_customers, on_trial)

    async def probe(self) -> list[Finding]:
        return await self.probes.run()

    async def export(self) -> Samples:
        with contextlib.suppress(*DOWN):
            counted = await self._premises.stores.sql("SELECT status, count(*) FROM orders GROUP BY 1")
            orders = dict.fromkeys(("accepted", "charged", "paid", "failed"), 0) | dict(counted)
            return {series("shop_orders", status=status): count for status, count in orders.items()}
        return {}

    def load(self) -> Mapping[str, int]:
        return {"orders_per_tick": self.customers.orders_per_tick}

    def serves(self, container: Container) -> bool:
        return bool(container.program and issubclass(container.program, Worker))

    def weigh(self, edits: list[Edit], after: State) -> list[Edit]:
        return Books(self.customers.accepted, self.prices, self.provider, after).weighed(edits)

    def complaint(self, sample: Sample) -> str:
        if sample.fails_requests:
            return "checkout keeps failing"
        return "my order is still not confirmed" if sample.waiting else "my bill does not match my order"

    def secrets(self) -> list[str]:
        return [*self.provider.keys, self.provider.operator_token, self.provider.webhook_secret]
