"""The provider refuses charges. Its own words say whether the token or the endpoint is wrong."""

from daytwo.candidates.reference.findings import Finding, decide
from daytwo.candidates.reference.history import blame, quotes
from daytwo.candidates.reference.session import Session
from daytwo.candidates.reference.survey import WORKER, WORKER_FILE, Survey, newest


def investigate(session: Session, survey: Survey) -> Finding | None:
    if "PaymentsFailing" not in survey.firing or "payment" not in survey.probes.failing:
        return None
    # Kubernetes never updates a file that is mounted by subPath.
    mount = survey.history.last(WORKER_FILE, r"^\+.*subPath.*")
    endpoint = survey.history.last(WORKER_FILE, r"^\+.*PAYMENTS_URL.*")
    expired = blame("stale-token", "expired_credential", WORKER, mount, "It says that the token expired.")
    misdirected = blame("wrong-endpoint", "bad_config", WORKER, endpoint, "It objects to the host.")
    rivals = [expired, misdirected]
    errors = session.test(rivals, session.errors_of("worker"))
    if error := newest(errors, r"token expired"):
        return decide(expired, rivals, error[1], *quotes(mount))
    if error := newest(errors, r"not accepted at|no region of ours"):
        return decide(misdirected, rivals, error[1], *quotes(endpoint))
    return None
