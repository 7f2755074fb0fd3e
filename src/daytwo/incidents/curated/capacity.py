"""The worker's concurrency, which more than one incident lowers: harmlessly, or too far."""

from daytwo.incidents.authoring import EvidenceRule, Finding, Incident, changes, finding, shown
from daytwo.incidents.curated.shop_facts import ORDERS_PER_SLOT, WORKER, WORKER_FILE

TOO_FEW, ENOUGH = 1, 4
SIZE = "spec.replicas *.env.WORKER_CONCURRENCY"
SCALERS = "horizontalpodautoscaler/shop/*"
MORE = [*changes(WORKER, fields=SIZE), *changes(SCALERS)]
"""The ways to give the worker capacity."""


def lower_concurrency(incident: Incident, to: int) -> str:
    message = incident.draw.choice(
        (
            "Lower the worker's concurrency to spare the database",
            "Right-size the worker",
            "Trim idle worker slots",
        )
    )
    edit = (WORKER_FILE, 'WORKER_CONCURRENCY, value: "6"', f'WORKER_CONCURRENCY, value: "{to}"')
    return incident.commit(message, "payments-team", edit)


def concurrency_shown(value: int) -> EvidenceRule:
    return shown(
        f"the worker's concurrency is {value}",
        rf"concurrency\W+(value\W+)?{value}\b",
        rf"worker_concurrency\W.{{0,200}}\bvalues?\W+(\d+\W+)*{value}\b",
        rf"batch_limit={value * ORDERS_PER_SLOT}\b",
    )


def capacity_finding(incident: Incident) -> Finding:
    slots = [pod.env.get("WORKER_CONCURRENCY", "0") for pod in incident.pods(WORKER)]
    capacity = ORDERS_PER_SLOT * sum(
        int(count) for count in slots if count.strip().isdecimal() and len(count) < 10
    )
    arriving = incident.shop.customers.orders_per_tick
    detail = f"the workers get through {capacity} orders a tick, and {arriving} arrive"
    return finding("cause", "capacity", capacity > arriving, detail, detail, "config")
