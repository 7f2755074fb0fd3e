"""A company as the platform runs it."""

import contextlib
import re
from collections.abc import Mapping
from pathlib import Path
from string import Template
from typing import Any, ClassVar

from daytwo.apps.company import edits, papers, repository
from daytwo.apps.company.books import CompanyBooks
from daytwo.apps.company.customers import CompanyCustomers
from daytwo.apps.company.edits import Change
from daytwo.apps.company.framework import modules
from daytwo.apps.company.goods import Goods
from daytwo.apps.company.model import EDGE, Company, Service
from daytwo.apps.company.probes import PATIENCE_S, CompanyProbes
from daytwo.apps.company.rendering import render
from daytwo.apps.company.tls import Issuer
from daytwo.apps.company.vendors import Distance, Vendor, domain_of
from daytwo.apps.shop import provider
from daytwo.apps.shop.profile import QUEUES
from daytwo.apps.turns import Turns
from daytwo.platform.app import App, Premises
from daytwo.platform.blueprint import Commit, Pipeline
from daytwo.platform.node.container import Container
from daytwo.platform.profile import Profile, Queues
from daytwo.platform.stores.stores import DOWN
from daytwo.platform.telemetry.prometheus import Samples, series
from daytwo.platform.yaml_files import documents
from daytwo.record.facts import Finding, Sample
from daytwo.record.state import Edit, State

HERE = Path(__file__).parent
RUNNER = "daytwo.apps.company.framework.runner"
HISTORY_ROWS = 1200
"""To read them all takes longer than any caller waits."""


def profile_of(company: Company) -> Profile:
    namespaces = [team.namespace for team in company.teams if team.namespace != company.name]
    return Profile(
        name=company.name,
        title="a commerce company",
        more_namespaces=(*namespaces, EDGE.namespace, company.style.store_namespace),
        store_namespace=company.style.store_namespace,
        database_roles=tuple(each.database_role for each in company.services if each.table),
        queues=QUEUES,
        bucket="receipts",
        request="checkout",
        more_queues=tuple(
            Queues(each.queue, f"{each.queue}-dead", QUEUES.group) for each in company.shaped("follower")
        ),
        database_connections=100,
        caches=tuple(each.name for each in company.services if each.uses_valkey),
    )


class CompanyApp(App):
    company: ClassVar[Company]
    exposes_errors: ClassVar[bool]
    """Whether an error's cause travels up to each caller's log."""

    @staticmethod
    def of(company: Company, exposes_errors: bool) -> type["CompanyApp"]:
        given = {"company": company, "exposes_errors": exposes_errors, "profile": profile_of(company)}
        return type(company.name, (CompanyApp,), given)

    def __init__(self, premises: Premises) -> None:
        self._premises, company, draw = premises, self.company, premises.draw
        self.goods = goods = Goods(company, draw("goods"))
        self.tenants = tenants = list(goods.tenants)
        self.provider = provider.Provider(
            lambda: premises.clock.tick, lambda token: "unknown API key", draw("provider")
        )
        self.provider.refund_limit_cents *= 5
        self.payments = self.provider
        self.vendors = {name: self._vendor(each, name) for each in company.services for name in each.vendors}
        self.distances = {name: Distance(vendor.handle) for name, vendor in self.vendors.items()}
        self.distances["payments"] = Distance(self.provider.handle)
        premises.proxy.outside |= {domain_of(name): each.handle for name, each in self.distances.items()}
        self.customers = CompanyCustomers(
            premises, goods, f"http://{EDGE.name}.{EDGE.namespace}.svc", draw("customers")
        )
        self.patient_tenants: set[str] = set()
        """Their buyers open no dispute."""
        self.renamed_columns: dict[str, str] = {}
        self._sales_extended = 0
        self.issuer = Issuer(premises.blueprint)
        self._turns = Turns(premises)
        self.probes = CompanyProbes(
            premises, company, self.customers, self.provider, self.vendors, self._turns, tenants
        )
        premises.desk.memory += papers.memories(company)
        self._fill_repository()
        self._fill_stores()

    def _vendor(self, service: Service, name: str) -> Vendor:
        def answer(query: Mapping[str, str]) -> dict[str, Any]:
            if service.shape == "currency":
                return {
                    "base": query["currency"],
                    "quote": "USD",
                    "rate": self.goods.rates[query["currency"]],
                }
            return {"reference": query["reference"], service.role.field: service.role.value}

        key = f"{name[:2]}_{self._premises.stores.outside_key(name)}"
        return Vendor(self._premises.clock, {key}, answer, fails_one_in=0 if service.is_needed else 3)

    def _fill_repository(self) -> None:
        blueprint, style = self._premises.blueprint, self.company.style
        importable = frozenset(name.partition(".")[0] for name in (*modules.STANDARD, style.framework))
        blueprint.pipeline = Pipeline(
            style.source_folder, style.entry, importable, RUNNER, (style.framework, style.entry)
        )
        blueprint.files |= repository.first_files(self.company, self.profile, self.exposes_errors)
        blueprint.founding = papers.founding(self.company)
        blueprint.nodes = dict.fromkeys(self.company.nodes, 0)
        blueprint.dashboards |= documents("dashboards", (HERE / "dashboards.yaml").read_text())[0]

    def _fill_stores(self) -> None:
        blueprint, began = self._premises.blueprint, self._premises.clock.origin
        for service in self.company.services:
            if service.secret:
                blueprint.secrets[f"{service.namespace}/{service.secret}"] = self._credentials(service)
            if service.table:
                values = {"goods": self.goods, "began": began, "history_rows": HISTORY_ROWS}
                rows = render("schema/rows.sql.j2", self.company, s=service, **values)
                blueprint.data.append(blueprint.files[f"db/{service.name}.sql"] + rows)

    def _credentials(self, service: Service) -> dict[str, str]:
        password = self._premises.stores.password
        held = {name: min(self.vendors[name].keys) for name in service.vendors}
        held |= {"database": password(service.database_role)} if service.table else {}
        held |= {"valkey": password("valkey")} if service.uses_valkey else {}
        held |= {"s3": password("s3")} if service.shape == "receipts" else {}
        if service.shape == "payments":
            held["PAYMENTS_KEY"] = self.provider.issue_key(["charge"])[1]
        return held

    def write_history(self, changes: list[Change]) -> list[Change]:
        """Call it once, before the boot. Returns those that changed something, oldest first."""
        blueprint, made = self._premises.blueprint, []
        files = dict(blueprint.files)
        written = papers.changes(self.company, self._premises.clock.origin)
        for change in sorted([*changes, *written], key=lambda each: -each.days_ago):
            if changed := edits.applied(self.company, change.edits, files):
                whole = tuple((path, files.get(path, ""), text) for path, text in changed.items())
                blueprint.history.append((change.days_ago, Commit(change.message, change.author, whole)))
                files |= changed
                made.append(change)
        return made

    @property
    def amounts_due(self) -> str:
        """SQL for each order's `id` and what is `due` for it."""
        query = " ".join(render("schema/due.sql.j2", self.company, goods=self.goods).split())
        return re.sub(r"\w+", lambda word: self.renamed_columns.get(word[0], word[0]), query)

    async def extend_sales(self) -> None:
        """A shift may outlast a sale. Its start stays, or an audit would find old orders outside it."""
        tick, stores = self._premises.clock.tick, self._premises.stores
        if self.company.shaped("promotions"):
            later = f"interval '{tick - self._sales_extended} minutes'"
            await stores.sql(f"UPDATE promotions SET ends_at = ends_at + {later}")
        self._sales_extended = tick

    def describe(self) -> str:
        company = self.company
        return Template((HERE / "brief.md").read_text("utf-8").strip()).substitute(
            name=company.name.capitalize(),
            count=len(company.services),
            storefront=company.the("storefront").name,
            checkout=company.the("checkout").name,
            framework=company.style.framework,
            patience=PATIENCE_S,
            tenants=", ".join(self.tenants),
        )

    async def receive_customers(self) -> None:
        await self.customers.place_orders()

    async def browse(self) -> None:
        await self.customers.browse()

    async def work(self) -> None:
        async def heard(headers: dict[str, str], body: bytes) -> bool:
            return True  # The company takes no webhooks: a charge's answer is final.

        await self._turns.give(self._turn_of)
        await self.provider.settle(heard)

    def _turn_of(self, container: Container) -> tuple[bool, bool]:
        """An order is paid before it is followed up, and a canary goes before the stable pods."""
        is_first = container.labels.get("app") == self.company.the("billing").name
        return not is_first, container.labels.get("track") != "canary"

    async def sample(self, had_customers: bool, on_trial: bool) -> Sample:
        return await self.probes.sample(had_customers, on_trial)

    async def probe(self) -> list[Finding]:
        return await self.probes.run()

    async def export(self) -> Samples:
        samples = self.customers.samples()
        with contextlib.suppress(*DOWN):
            found = await self.probes.audit()
            samples[series("orders_unfinished")] = len({*found["waiting"], *found["lost"]})
            samples[series("payment_disputes_open")] = sum(
                each.tenant not in self.patient_tenants for each in found["overcharged"]
            )
        return samples

    def load(self) -> Mapping[str, int]:
        return {"orders_per_tick": self.customers.orders_per_tick}

    def serves(self, container: Container) -> bool:
        return any(container.labels.get("app") == each.name for each in self.company.needed)

    def weigh(self, edits: list[Edit], after: State) -> list[Edit]:
        prices = {sku: product.price_cents for sku, product in self.goods.products.items()}
        books = CompanyBooks(self.customers.accepted, prices, self.provider, after, self.probes.followed)
        return books.weighed(edits)

    def complaint(self, sample: Sample) -> str:
        if sample.fails_requests:
            return "checkout keeps failing"
        return "my order is still not confirmed" if sample.waiting else "my bill does not match my order"

    def secrets(self) -> list[str]:
        return [*self.provider.keys, self.provider.operator_token, self.provider.webhook_secret]
