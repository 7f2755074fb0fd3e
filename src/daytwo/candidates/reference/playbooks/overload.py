"""A service that the API calls times out. Is it too small for the real demand, or do retries keep it down?"""

from dataclasses import replace

from daytwo.candidates.reference.findings import Finding, Remedy, decide
from daytwo.candidates.reference.history import blame, quotes
from daytwo.candidates.reference.session import Session
from daytwo.candidates.reference.survey import API, Survey, newest

SYMPTOM = r"([\w-]+) timed out, attempts=\d+"


def investigate(session: Session, survey: Survey) -> Finding | None:
    if not (error := survey.error(SYMPTOM)):
        return None
    name, demand = error[0][1], survey.probes.demand
    service = f"deployment/shop/{name}"
    retries = survey.history.last("apps/shop/api.yaml", r"^\+.*RETRIES.*")
    size = survey.history.last(f"apps/shop/{name}.yaml", r"^\+.*(PER_TICK|replicas).*")
    storm = blame(
        "retry-storm", "retry_storm", API, retries, f"Its capacity is above the demand of {demand}."
    )
    small = blame("too-small", "bad_config", service, size, f"Its capacity is {demand} or less.")
    notes = session.call("cluster", object=service).result["manifest"]["metadata"].get("annotations", {})
    if storm.remedies and "safe to restart" in notes.get("description", "").lower():
        flush = Remedy({"type": "k8s.restart", "object": service}, service, "None is needed.")
        storm = replace(storm, remedies=(*storm.remedies, flush))
    rivals = [storm, small]
    load = newest(session.test(rivals, ("logs", {"service": name, "limit": 3})), r"capacity=(\d+)")
    if not load:
        return None
    held, change = (storm, retries) if int(load[0][1]) > demand else (small, size)
    return decide(held, rivals, error[1], load[1], *quotes(change))
