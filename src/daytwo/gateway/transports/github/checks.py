"""A commit's checks: whether main could take it and, once it is there, its sync and its canaries."""

from dataclasses import dataclass

from daytwo.gateway.plans.plan import fingerprint
from daytwo.gateway.transports.git_pushes import descends
from daytwo.gateway.transports.github import shapes
from daytwo.gateway.transports.github.asking import Ask, Json, Reply
from daytwo.gateway.transports.github.merging import Merging
from daytwo.platform.clock import timestamp
from daytwo.platform.delivery import desired
from daytwo.platform.kube.refs import dig
from daytwo.platform.yaml_files import ManifestError

VALIDATE = "validate"
_CONCLUSIONS = {"passed": "success", "skipped": "skipped", "aborted": "failure", "withdrawn": "cancelled"}
_STATES = {None: "pending", "success": "success", "skipped": "success", "failure": "failure"}


@dataclass(frozen=True)
class Check:
    name: str
    conclusion: str | None
    summary: str
    started_at: float
    ended_at: float | None

    @property
    def state(self) -> str:
        return _STATES.get(self.conclusion, "error")

    def as_run(self, sha: str) -> Json:
        return {
            "id": self._id(sha),
            "name": self.name,
            "head_sha": sha,
            "status": "completed" if self.conclusion else "in_progress",
            "conclusion": self.conclusion,
            "started_at": timestamp(self.started_at),
            "completed_at": self.ended_at and timestamp(self.ended_at),
            "output": {"title": self.name, "summary": self.summary},
        }

    def as_status(self, sha: str) -> Json:
        about = {"id": self._id(sha), "context": self.name, "state": self.state, "description": self.summary}
        return {**about, "created_at": timestamp(self.started_at), "target_url": None}

    def _id(self, sha: str) -> int:
        return int(fingerprint([sha, self.name])[:7], 16)


def _by_the_world(checks: list[Check]) -> list[Check]:
    """What is wrong with a manifest is told in the words of whoever wrote it."""
    return [each for each in checks if each.name != VALIDATE]


class Checks:
    def __init__(self, merging: Merging) -> None:
        self._merging = merging

    def _of(self, ask: Ask) -> tuple[str, list[Check]]:
        sha, sources = ask.store.need(ask.named["ref"], code="cannot_apply"), ask.door.sources
        on_main = next((each.commit for each in self._merging.made() if each.head == sha), sha)
        when = ask.store.commit(on_main).when or 1
        flaw = self._flaw(ask, on_main)
        checks = [
            Check(VALIDATE, "failure" if flaw else "success", flaw or "GitOps can read it.", when, when)
        ]
        status = dig(sources.world.cluster.find(sources.profile.application), "status")
        if dig(status, "sync", "revision") == on_main:
            synced = "success" if dig(status, "operationState", "phase") == "Succeeded" else "failure"
            checks.append(Check("sync", synced, str(dig(status, "operationState", "message")), when, when))
        # A retry takes the place of the canary before it.
        canaries = {each.workload: each for each in sources.world.canaries if each.revision == on_main}
        for workload, canary in canaries.items():
            name, conclusion = (
                f"canary/{workload.namespace}/{workload.name}",
                _CONCLUSIONS.get(canary.result or ""),
            )
            checks.append(Check(name, conclusion, canary.message, canary.started_at, canary.ended_at))
        return sha, checks

    def _flaw(self, ask: Ask, commit: str) -> str:
        repository = ask.store.repository
        if not descends(repository, repository.head(), commit):
            trial = self._merging.trial(commit)
            return trial.conflict or trial.flaw
        try:
            desired.manifests(ask.door.sources.profile, repository.files(commit))
        except ManifestError as error:
            return str(error)
        return ""

    async def runs(self, ask: Ask) -> Reply:
        sha, checks = self._of(ask)
        checks = [each for each in checks if ask.query("check_name") in ("", each.name)]
        page = ask.page(checks)
        body = {"total_count": len(checks), "check_runs": [each.as_run(sha) for each in page]}
        return Reply(body, evidence=[each.as_run(sha) for each in _by_the_world(page)])

    async def statuses(self, ask: Ask) -> Reply:
        sha, checks = self._of(ask)
        page = ask.page(checks)
        return Reply(
            [each.as_status(sha) for each in page],
            evidence=[each.as_status(sha) for each in _by_the_world(page)],
        )

    async def combined(self, ask: Ask) -> Reply:
        sha, checks = self._of(ask)
        states = {each.state for each in checks}
        body = {
            "state": "failure"
            if states & {"failure", "error"}
            else "pending"
            if "pending" in states
            else "success",
            **shapes.pointer(ask, "commits", sha),
            "total_count": len(checks),
            "statuses": [each.as_status(sha) for each in checks],
        }
        return Reply(
            body, evidence={**body, "statuses": [each.as_status(sha) for each in _by_the_world(checks)]}
        )
