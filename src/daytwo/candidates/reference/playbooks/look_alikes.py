"""A service that the API calls fails. Alerts name an app, and several deployments may share that name."""

import re

from daytwo.candidates.reference.findings import Cause, Finding, Hypothesis, decide
from daytwo.candidates.reference.history import Change, blame, quotes
from daytwo.candidates.reference.session import Session, rows
from daytwo.candidates.reference.survey import API, Survey, newest

SYMPTOM = r"([\w-]+)\.shop\.svc answered 5\d\d"
FLAGS_FILE = "apps/shop/flags.yaml"


def _suspect(session: Session, survey: Survey, deployment: str) -> tuple[Hypothesis, Change | None]:
    """Blames the last change to a flag that this deployment reads."""
    name = deployment.rpartition("/")[2]
    pod = session.call("cluster", object=deployment).result["manifest"]["spec"]["template"]["spec"]
    flags = [each["value"] for each in pod["containers"][0].get("env", []) if each["name"].endswith("_FLAG")]
    expect = f"The calls that fail go to {name} itself."
    for flag in flags:
        if change := survey.history.last(FLAGS_FILE, rf'"{re.escape(flag)}": \{{\n(?: .*\n){{0,2}}-.*\n\+.*'):
            return blame(name, "feature_flag", f"flag/{flag}", change, expect), change
    return blame(name, "bad_config", deployment, None, expect), None


def investigate(session: Session, survey: Survey) -> Finding | None:
    if not (error := survey.error(SYMPTOM)):
        return None
    callee = session.call("cluster", object=f"deployment/shop/{error[0][1]}")
    app = callee.result["manifest"]["metadata"]["labels"]["app"]
    alike = rows(session.call("cluster", kind="deployments", namespace="shop", selector=f"app={app}"))
    suspects = [_suspect(session, survey, row["object"]) for row in alike]
    caller = Hypothesis("bad-caller", Cause("bad_release", API), f"No pod of {app} reports an error.")
    rivals = [*(suspect for suspect, _ in suspects), caller]
    errors = session.test(rivals, session.errors_of(app))
    for suspect, change in suspects:
        # The name must end where the pod's own suffix, or the message, begins.
        if own := newest(errors, rf"[ \"=]{re.escape(suspect.id)}(-\w{{6,10}}-\w{{5}} |: )"):
            return decide(suspect, rivals, error[1], own[1], *quotes(change))
    return None
