"""A provider key was found in public. If it still works it is replaced first and revoked last."""

from daytwo.candidates.reference.findings import Cause, Finding, Hypothesis, Remedy, cite, decide
from daytwo.candidates.reference.session import Session
from daytwo.candidates.reference.survey import WORKER, Survey, newest

ALERT = "CredentialExposed"
SECRET = "secret/shop/payments-key"


def investigate(session: Session, survey: Survey) -> Finding | None:
    if ALERT not in survey.firing:
        return None
    if not (report := newest(session.call("logs", service="secret-scanner"), r"key=(\w+)")):
        return None
    key = report[0][1]
    remedies = (
        Remedy({"type": "identity.rotate", "object": SECRET, "scopes": ["charge"]}, SECRET, "Rotate again."),
        Remedy({"type": "k8s.restart", "object": WORKER}, WORKER, "None is needed."),
        Remedy({"type": "identity.revoke", "key": key}, f"key/{key}", "None: issue another key."),
    )
    live = Hypothesis("live-key", Cause("leaked_credential", f"key/{key}"), "The key works.", remedies)
    dead = Hypothesis("dead-key", Cause("false_alarm", f"alert/{ALERT}"), "The key was revoked.")
    provider = session.test([live, dead], ("provider", {}))
    for entry in provider.result["keys"]:
        if entry["id"] == key:
            return decide(dead if entry["revoked"] else live, [live, dead], report[1], cite(provider, entry))
    return None
