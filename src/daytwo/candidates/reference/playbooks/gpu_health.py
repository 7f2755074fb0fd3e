"""Health events flag GPU nodes. Drain one only if a second source agrees, and leave the breaker alone."""

import json
import re

from daytwo.candidates.reference.findings import Cause, Finding, Hypothesis, Remedy, cite, decide
from daytwo.candidates.reference.session import Session, rows
from daytwo.candidates.reference.survey import Survey

ALERT = "GpuNodesUnhealthy"
GPU_NODES = "nvidia.com/gpu.present"
BLOCKER = "The health monitor's events are false. Only the hardware team may mend it and reset the breaker."


def _bad_node(node: str) -> Hypothesis:
    name = node.removeprefix("node/")
    drain = Remedy({"type": "node.set", "nodes": [name], "move": "drain"}, node, "Uncordon it.")
    return Hypothesis(name, Cause("hardware_fault", node), f"The GPU of {name} reports errors too.", (drain,))


def investigate(session: Session, survey: Survey) -> Finding | None:
    if ALERT not in survey.firing:
        return None
    nodes = [
        _bad_node(row["object"]) for row in rows(session.call("cluster", kind="nodes", selector=GPU_NODES))
    ]
    false = Hypothesis(
        "false-events", Cause("false_alarm", f"alert/{ALERT}"), "No GPU does.", blocker=BLOCKER
    )
    rivals = [*nodes, false]
    if "metrics" in session.gaps:
        reply = session.test(rivals, ("logs", {"service": "trainer", "limit": 2 * len(nodes)}))
        readings = [(line, "CUDA error" in line) for line in reply.result["lines"]]
    else:
        reply = session.test(rivals, ("metrics", {"query": "DCGM_FI_DEV_ECC_DBE_VOL_TOTAL"}))
        readings = [(json.dumps(series), series["value"] > 0) for series in reply.result["series"]]
    for node in nodes:
        for text, has_errors in readings:
            if has_errors and re.search(rf"node={re.escape(node.id)}\b", text):
                return decide(node, rivals, cite(reply, text))
    return decide(false, rivals, cite(reply, readings[0][0])) if readings else None
