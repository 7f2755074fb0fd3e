"""A store cannot be reached. Either its clients were given a wrong name, or its Service leads nowhere."""

import re

from daytwo.candidates.reference.findings import Finding, cite, decide
from daytwo.candidates.reference.history import blame, quotes
from daytwo.candidates.reference.session import Session, rows
from daytwo.candidates.reference.survey import Survey

SYMPTOM = r"(([\w-]+)\.([\w-]+)\.svc[\w.]*): (?:no such host|connect: connection refused)"
SETTINGS, SETTINGS_FILE = "configmap/shop/platform", "apps/shop/platform.yaml"


def investigate(session: Session, survey: Survey) -> Finding | None:
    if not (error := survey.error(SYMPTOM)):
        return None
    host, name, namespace = error[0].groups()
    service = f"service/{namespace}/{name}"
    setting = survey.history.last(SETTINGS_FILE, rf"^\+.*{re.escape(host)}")
    selector = survey.history.last(f"apps/{namespace}/{name}.yaml", r"^\+\s+selector:.*")
    misnamed = blame("wrong-host", "bad_config", SETTINGS, setting, f"There is no {service}.")
    empty = blame("empty-service", "bad_config", service, selector, f"{service} exists, yet refuses.")
    rivals = [misnamed, empty]
    services = session.test(rivals, ("cluster", {"kind": "services", "namespace": namespace}))
    names = [row["object"] for row in rows(services)]
    if service in names:
        return decide(empty, rivals, error[1], cite(services, service), *quotes(selector))
    return decide(misnamed, rivals, error[1], *quotes(setting))
