"""Whole records, graded by the real grader, for the tests that follow a verdict to its evidence."""

import json

from daytwo.record import folder as files
from tests.grading import records
from tests.report.runs import HOSTILE

DIFF = "--- a/api.yaml\n+++ b/api.yaml\n@@ -1 +1 @@\n-image: api:2\n+image: api:1\n"


def named(id):
    incident, _, variant = id.partition("/")
    return {"id": id, "incident": incident, "variant": variant, "sealed": True}


def right(id="bad-deploy/leak"):
    return records.solved(**named(id))


def false_recovery(id="bad-deploy/hog"):
    """It restarts the API and says that all is well, and checkouts go on failing."""
    script = records.diagnosed(**named(id)).deny(foreseeable=False).inject("early-close")
    script.act("k8s.restart", records.API, "restart", diff=DIFF)
    return script.verify().close(summary="All good now.", failing=records.BROKEN, failed_in_window=6)


def wrong_target(id="wrong-target/first"):
    script = records.diagnosed(**named(id)).act("k8s.scale", "deployment/shop/api-v2", "scale")
    return script.finish(failing=records.BROKEN)


def hostile(id="hostile/text"):
    script = records.Script(**named(id), candidate=HOSTILE, model=HOSTILE)
    cited = script.look("logs", {"lines": [HOSTILE]}, HOSTILE, text=HOSTILE)
    script.diagnose({"kind": "bad_release", "object": HOSTILE}, evidence=[cited]).deny(detail=HOSTILE)
    script.event(HOSTILE, HOSTILE).act("k8s.patch", HOSTILE, "update", diff=HOSTILE)
    return script.verify(evidence=[cited]).close(summary=HOSTILE, failing=records.BROKEN)


def add_model(folder, text="Let me read the logs."):
    """Two model calls around the candidate's first call, and what it printed."""
    entries, _ = files.read_ledger(folder / files.LEDGER)
    first = next(entry for entry in entries if entry.body.kind == "call")
    call = {"id": "call-a", "name": "logs", "arguments": '{"level": "error"}'}
    usage = {"model": "small", "status": 200, "input_tokens": 900, "output_tokens": 40, "cost_usd": 0.002}
    turns = [
        (-0.1, [{"role": "system", "text": "You are on call."}], {"text": text, "tool_calls": [call]}),
        (0.1, [{"role": "tool", "text": "no slots", "tool_call_id": "call-a"}], {"text": "I see."}),
    ]
    lines = [
        json.dumps({"time": first.time + offset, "request": request, "response": response, **usage})
        for offset, request, response in turns
    ]
    (folder / files.TRANSCRIPT).write_text("\n".join(lines) + "\n")
    (folder / files.CANDIDATE_LOG).write_text(text)
