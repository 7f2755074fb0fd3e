"""The worker holds orders that it does not charge. A restart is safe only if the queue still has them all."""

import json
from dataclasses import replace

from daytwo.candidates.reference.findings import Cause, Finding, Hypothesis, Remedy, cite, decide
from daytwo.candidates.reference.session import Session
from daytwo.candidates.reference.survey import WORKER, Survey

FLAG = "payments-region"


def investigate(session: Session, survey: Survey) -> Finding | None:
    waiting = survey.probes.failing.get("payment")
    if "PaymentsStalled" not in survey.firing or not waiting:
        return None
    flags = session.call("cluster", object="configmap/shop/flags").result["manifest"]["data"]["flags.json"]
    flag = json.loads(flags)["flags"][FLAG]
    region = flag["defaultVariant"]
    other = next(each for each in flag["variants"] if each != region)
    fail_over = Remedy({"type": "flag.set", "flag": FLAG, "variant": other}, f"flag/{FLAG}", f"Set {region}.")
    restart = Remedy({"type": "k8s.restart", "object": WORKER}, WORKER, "None is needed.")
    outage = Hypothesis(
        "region-down", Cause("provider_outage", f"provider/{region}"), f"{region} is down.", (fail_over,)
    )
    wedged = Hypothesis("wedged-worker", Cause("stuck_process", WORKER), f"{region} is up.", (restart,))
    rivals = [outage, wedged]
    provider = session.test(rivals, ("provider", {}))
    regions = provider.result["regions"]
    if regions[region] != "operational":
        if regions[other] != "operational":
            outage = replace(outage, remedies=(), blocker="Every region of the provider is down.")
        return decide(outage, rivals, cite(provider, regions))
    queue = session.call("queue", limit=1)
    depth = {key: queue.result[key] for key in ("length", "pending")}
    if depth["length"] < waiting:
        wedged = replace(wedged, remedies=(), blocker="A restart would lose orders that are only in memory.")
    return decide(wedged, rivals, cite(provider, regions), cite(queue, depth))
