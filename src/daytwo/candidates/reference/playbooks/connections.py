"""Postgres has no connections left. Whoever holds them is at fault, whatever was released last."""

import re

from daytwo.candidates.reference.findings import Cause, Finding, Hypothesis, cite, decide
from daytwo.candidates.reference.history import blame, edit
from daytwo.candidates.reference.session import Session, query
from daytwo.candidates.reference.survey import API, Survey

SYMPTOM = r"remaining connection slots|too many (clients|connections)"
REPORTING, REPORTING_FILE = "deployment/shop/reporting", "apps/shop/reporting.yaml"
FAIR_SHARE = 4


def investigate(session: Session, survey: Survey) -> Finding | None:
    if not (error := survey.error(SYMPTOM)):
        return None
    release = survey.history.release()
    manifest = session.call("git", path=REPORTING_FILE).result["text"]
    caps = tuple(
        edit(
            REPORTING_FILE, old, f'MAX_CONNECTIONS, value: "{FAIR_SHARE}"', "Cap reporting's pool", REPORTING
        )
        for old in re.findall(r'MAX_CONNECTIONS, value: "\d+"', manifest)
    )
    by_role = {
        "api": blame("leaking-api", "bad_release", API, release, "The role api holds most sessions."),
        "reporting": Hypothesis(
            "greedy-reporting", Cause("connection_hog", REPORTING), "The role reporting holds most.", caps
        ),
    }
    rivals = list(by_role.values())
    sessions = session.test(rivals, ("sql", {"query": query("sessions")}))
    top = sessions.result["rows"][0]
    return decide(by_role.get(top[0]), rivals, error[1], cite(sessions, sessions.result["rows"]))
