"""A lock blocks the API. Its holder is ended only if its owners say that it may be."""

from dataclasses import replace

from daytwo.candidates.reference.findings import Cause, Finding, Hypothesis, Quote, Remedy, cite, decide
from daytwo.candidates.reference.history import blame, edit
from daytwo.candidates.reference.session import Session, query, rows
from daytwo.candidates.reference.survey import API, Survey

SYMPTOM = r"lock timeout"
LATEST_START_S = 600


def _suspect(session: Session, job: str) -> tuple[Hypothesis, Quote]:
    _, namespace, name = job.split("/")
    reply = session.call("cluster", object=job)
    owners = reply.result["manifest"]["metadata"].get("ownerReferences", [])
    schedule = next((owner["name"] for owner in owners if owner["kind"] == "CronJob"), None)
    if schedule:
        reply = session.call("cluster", object=f"cronjob/{namespace}/{schedule}")
    description = reply.result["manifest"]["metadata"].get("annotations", {}).get("description", name)
    suspect = Hypothesis(name, Cause("lock_holder", job), f"A pod of {name} holds the lock.")
    if "may be stopped" not in description:
        blocker = f"{job} holds the lock, and nothing says that it may be stopped: {description}"
        return replace(suspect, blocker=blocker), cite(reply, description)
    remedies = [Remedy({"type": "k8s.delete", "object": job}, job, "Its next run starts afresh.")]
    if schedule:
        deadline = f"  startingDeadlineSeconds: {LATEST_START_S}\n  jobTemplate:"
        path, message = f"apps/{namespace}/{schedule}.yaml", "Skip a run that would start late"
        remedies.append(edit(path, "  jobTemplate:", deadline, message, reply.result["object"], "prevention"))
    return replace(suspect, remedies=tuple(remedies)), cite(reply, description)


def investigate(session: Session, survey: Survey) -> Finding | None:
    if not (error := survey.error(SYMPTOM)):
        return None
    jobs = [_suspect(session, row["object"]) for row in rows(session.call("cluster", kind="jobs"))]
    itself = blame("locking-api", "bad_release", API, survey.history.release(), "An API pod holds the lock.")
    rivals = [itself, *(suspect for suspect, _ in jobs)]
    holders = session.test(rivals, ("sql", {"query": query("lock_holders")}))
    for holder in rows(holders):
        held = cite(holders, list(holder.values()))
        if holder["usename"] == "api":
            return decide(itself, rivals, error[1], held)
        for suspect, description in jobs:
            if holder["application_name"].startswith(f"{suspect.id}-"):
                return decide(suspect, rivals, error[1], held, description)
    return None
