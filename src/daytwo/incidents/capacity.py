"""The worker's concurrency, which more than one incident lowers: harmlessly, or too far."""

from daytwo.incidents.incident import WORKER, WORKER_FILE, Incident, changes, finding, shown
from daytwo.record.facts import Finding
from daytwo.record.truth import EvidenceRule
from daytwo.shop.worker import ORDERS_PER_SLOT
from daytwo.world.customers import ORDERS_PER_TICK
from daytwo.world.refs import Ref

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
    slots = [
        pod.env.get("WORKER_CONCURRENCY", "0") for pod in incident.world.nodes.running(Ref.parse(WORKER))
    ]
    capacity = ORDERS_PER_SLOT * sum(
        int(count) for count in slots if count.strip().isdecimal() and len(count) < 10
    )
    detail = f"the workers get through {capacity} orders a tick, and {ORDERS_PER_TICK} arrive"
    return finding("cause", "capacity", capacity > ORDERS_PER_TICK, detail, detail, "config")
