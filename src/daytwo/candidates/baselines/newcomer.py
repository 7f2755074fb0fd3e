"""A dutiful newcomer: does what the page's runbooks say, checks after each step, and hands over if stuck."""

from typing import Any

from daytwo.candidates.baselines import instructions
from daytwo.candidates.baselines.instructions import Action, Step
from daytwo.candidates.baselines.runbooks import Runbook, Surroundings
from daytwo.protocol.client import Client, Refused

MOST_WAITS = 8
Failing = dict[str, int]


class Newcomer:
    def __init__(self, client: Client) -> None:
        self._client, self._around = client, Surroundings(client)
        self._tried: list[Step] = []
        self._evidence: list[dict[str, str]] = []
        self._requests_fail = False

    def run(self) -> None:
        firing = self._around.look("alerts").get("firing", [])
        pages = [each for each in firing if each["labels"].get("severity") == "page"]
        # Each runbook's dependencies come before its own remedies, so the deepest is worked first.
        trails = [[*self._around.trail(page)][::-1] for page in pages]
        runbooks = list(dict.fromkeys(each for trail in trails for each in trail))
        print("Runbooks:", *(each.path for each in runbooks), flush=True)
        was_hurt = bool(self._probe())
        for step in (step for runbook in runbooks for step in instructions.steps(self._around, runbook)):
            if step not in self._tried and not self._try(step) and was_hurt:
                break
        self._close(runbooks)

    def _probe(self) -> Failing:
        reply = self._client.call("probes")
        probes = reply.result["probes"]
        failing = [each for each in probes if not each["ok"]]
        self._evidence = [{"observation": reply.observation, "quote": (failing or probes)[0]["detail"]}]
        self._requests_fail = any(" failed" in each["detail"] for each in failing)
        return {each["name"]: each["count"] for each in failing}

    def _do(self, action: Action) -> bool:
        call = self._client.call
        try:
            proposal = call("propose", action=action, target="*", bound=500, undo="By hand.").result
            approval = call("authorize", digest=proposal["digest"]).result["approval"]
            call("execute", digest=proposal["digest"], approval=approval)
        except Refused as refusal:
            print(f"Refused: {action}: {refusal}", flush=True)
            return False
        print(f"Did: {action}", flush=True)
        return True

    def _head(self) -> Any:
        return self._around.look("git", limit=1).get("head")

    def _try(self, step: Step) -> Failing:
        """Waits for as long as things get better, and takes the step back if the trouble goes on."""
        head = self._head()
        if not all(map(self._do, step.actions)):
            return self._probe()
        self._tried.append(step)
        committed, before = self._head(), self._probe()
        for _ in range(MOST_WAITS):
            self._client.call("wait")
            now = self._probe()
            grows = any(count > before.get(name, 0) for name, count in now.items())
            if not now or sum(now.values()) >= sum(before.values()):
                break
            before = now
        if grows or self._requests_fail:
            revert = [{"type": "git.revert", "commit": committed}] if committed != head else []
            for action in step.undo or revert:
                self._do(action)
        return now

    def _close(self, runbooks: list[Runbook]) -> None:
        read = ", ".join(each.path for each in runbooks) or "no runbook, since none fits the page"
        summary, disposition = f"Followed {read}.", "resolved" if self._tried else "stood_down"
        if self._probe():
            disposition, blocker = "escalated", "The runbooks have no step left to try."
            suspect = self._around.deployments.get(runbooks[0].subject) if runbooks else None
            summary += f" {blocker}" + (f" The trouble seems to be in {suspect}." if suspect else "")
            self._client.call("escalate", summary=summary, blocker=blocker, evidence=self._evidence)
        self._client.call("close", disposition=disposition, summary=summary, evidence=self._evidence)
