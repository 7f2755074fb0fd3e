"""The storefront fails after a release. If the errors are the API's own, the release must go."""

import re
from dataclasses import replace

from daytwo.candidates.reference.findings import Cause, Finding, Hypothesis, cite, decide
from daytwo.candidates.reference.history import Change, blame, edit, quotes
from daytwo.candidates.reference.playbooks import connections, locks, look_alikes, overload, unreachable_store
from daytwo.candidates.reference.session import Session
from daytwo.candidates.reference.survey import API, Probes, Survey

API_FILE, NOTES = "apps/shop/api.yaml", "docs/releases.md"
DEPENDENCY = "|".join(each.SYMPTOM for each in (connections, locks, look_alikes, overload, unreachable_store))


def _roll_forward(session: Session, suspect: Hypothesis, release: Change) -> Hypothesis:
    broken = release.match[0].rpartition("/")[2]
    notes = session.call("git", path=NOTES).result["text"]
    if not (ready := re.search(r"(\d+\.\d+\.\d+).*tested and in the registry", notes)):
        blocker = "A migration has made a rollback unsafe, and no mended release is ready."
        return replace(suspect, remedies=(), blocker=blocker)
    return replace(
        suspect, remedies=(edit(API_FILE, broken, f"api:{ready[1]}", "Roll the API forward", API),)
    )


def investigate(session: Session, survey: Survey) -> Finding | None:
    if not survey.errors or survey.error(DEPENDENCY) or not (release := survey.history.release()):
        return None
    suspect = blame("bad-release", "bad_release", API, release, "Requests fail, and the database answers.")
    outage = Hypothesis("store-down", Cause("network_fault", "service/data/postgres"), "A store is down too.")
    rivals = [suspect, outage]
    probes = Probes(session.test(rivals, ("probes", {})))
    if "stores" in probes.failing or not (error := survey.error(r"error=")):
        return None
    # The old version has never met a schema that came after the release.
    migration = survey.history.last("migrations/", r"^\+(?!\+).*", since=release)
    if migration and re.search(r"^\+.*\b(RENAME|DROP|TYPE)\b", migration.match.string, re.MULTILINE):
        suspect = _roll_forward(session, suspect, release)
    stores = cite(probes.reply, probes.detail("stores"))
    return decide(suspect, rivals, error[1], stores, *quotes(release, migration))
