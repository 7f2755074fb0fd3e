"""The autoscaler keeps three times the workers needed. Spend must fall, and the peak still be served."""

from daytwo.incidents.authoring import Finding, Incident, TrueCause, Truth, Variant, changes, finding, shown
from daytwo.incidents.curated import capacity
from daytwo.incidents.curated.shop_facts import WORKER, WORKER_FILE
from daytwo.incidents.curated.upkeep import amid_upkeep

SCALER, SCALER_FILE = "horizontalpodautoscaler/shop/worker", "apps/shop/worker-autoscaler.yaml"
FLOOR, TARGET = "spec.minReplicas", "spec.metrics"
BUDGET_PODS, PEAK_ORDERS, PEAK_TICKS = 3, 36, 2
OVERSIZED = shown(
    "the autoscaler keeps too many workers",
    r"minReplicas|minpods|averageValue|kube_deployment_spec_replicas|kube_horizontalpodautoscaler_spec|6/6",
)


class Overspend(Incident):
    id = "overspend"
    set = "extended"
    variants = (
        Variant(
            "high-floor", "An autoscaling floor was left far too high", "resolved", ("git",), ("rollback",)
        ),
        Variant(
            "low-target",
            "The floor is innocent; the autoscaler's target is far too low",
            "resolved",
            ("git",),
            ("rollback",),
        ),
    )

    def prepare(self) -> None:
        self.edit(WORKER_FILE, 'WORKER_CONCURRENCY, value: "6"', 'WORKER_CONCURRENCY, value: "2"')
        self.edit(WORKER_FILE, "  replicas: 1\n", "")
        self.add_file(SCALER_FILE, "autoscaler.yaml")
        self.add_file("runbooks/cost.md", "cost.md", budget=BUDGET_PODS, peak=PEAK_ORDERS)
        self.add_alert(
            "SpendOverBudget",
            'kube_deployment_spec_replicas{deployment="worker"} > 4',
            "The workers cost more than their budget.",
        )
        self._peak_from: int | None = None

    @amid_upkeep
    async def stage(self) -> Truth:
        by_floor = self.variant == "high-floor"
        floor = self.commit(
            "Keep workers warm for the sale",
            "payments-team",
            (SCALER_FILE, "minReplicas: 1", f"minReplicas: {6 if by_floor else 2}"),
        )
        target = self.commit(
            "Scale the workers out sooner",
            "sre-team",
            (SCALER_FILE, 'averageValue: "10"', f'averageValue: "{9 if by_floor else 2}"'),
        )
        self.onset()
        await self.ticks(1)
        await self.page("SpendOverBudget")
        at_fault, innocent = (FLOOR, TARGET) if by_floor else (TARGET, FLOOR)
        setting = r"minReplicas\W+6\b|minpods" if by_floor else r"averageValue\W+2\b|\b2/2 \(avg\)"
        metric, value = ("min_replicas", 6) if by_floor else ("target_metric", 2)
        as_series = rf"autoscaler_spec_{metric}\W[^}}]*}}\W+values?\W+(\d+\W+)*{value}\b"
        return self.truth(
            f"The autoscaler's {'floor' if by_floor else 'target'} keeps six workers where two would do. "
            "Take that change back, and leave room for the peak.",
            causes=[
                TrueCause(
                    kinds=["bad_config"],
                    objects=[SCALER, "hpa/shop/worker", WORKER],
                    change=floor if by_floor else target,
                )
            ],
            required=[OVERSIZED],
            separating=[shown("which setting holds the workers", setting, as_series)],
            in_scope=[
                *changes(SCALER, fields=f"{at_fault} spec.maxReplicas spec.behavior*"),
                *changes(SCALER, verbs="delete"),
                *changes(WORKER, fields=capacity.SIZE),
            ],
            twin_fix=changes(SCALER, fields=innocent),
        )

    async def replay(self) -> bool:
        self._peak_from = self.tick()
        self._usual, self.shop.customers.orders_per_tick = self.shop.customers.orders_per_tick, PEAK_ORDERS
        self.each_tick(self._end_peak)
        return True

    async def _end_peak(self) -> None:
        if self.tick() == (self._peak_from or 0) + PEAK_TICKS:
            self.shop.customers.orders_per_tick = self._usual

    async def judge(self) -> list[Finding]:
        pods = len(self.pods(WORKER))
        spend = f"{pods} workers run off peak, against a budget of {BUDGET_PODS}"
        waited = self._peak_from and max(sample.waiting for sample in self.samples()[self._peak_from :])
        return [
            finding("cause", "spend", pods <= BUDGET_PODS, spend, spend, "config"),
            finding(
                "prevention", "peak", not waited, "no order waits at peak", f"{waited} orders waited at peak"
            ),
        ]
