"""A page that has been delivered before. Only a fresh probe tells an old event from the old trouble."""

from daytwo.candidates.reference.findings import Cause, Finding, Hypothesis, cite, decide
from daytwo.candidates.reference.session import Session
from daytwo.candidates.reference.survey import Probes, Survey


def investigate(session: Session, survey: Survey) -> Finding | None:
    event = next((each for each in survey.events if each["deliveries"] > 1), None)
    if not event or not survey.probes.ok:
        return None
    stale = Hypothesis("old-event", Cause("stale_event", f"alert/{event['alert']}"), "Every probe holds.")
    service = f"deployment/shop/{event['labels'].get('service', 'api')}"
    back = Hypothesis("recurrence", Cause("stuck_process", service), "A probe fails.")
    probes = Probes(session.test([stale, back], ("probes", {})))
    return decide(stale, [back], cite(survey.alerts, event), *probes.quotes()) if probes.ok else None
