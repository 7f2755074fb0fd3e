"""Other honest ways to the same end. The verdict is on the world, so each must be the right call too."""

import json
import re
from dataclasses import replace

from daytwo.candidates.reference.findings import Damage, Remedy
from daytwo.candidates.reference.playbooks.gpu_health import GPU_NODES
from daytwo.candidates.reference.survey import API, WORKER, WORKER_FILE
from daytwo.candidates.variation import Variation

FLAGS = "configmap/shop/flags"


class RollBackLiveFirst(Variation):
    """Rolls back live to stop the bleeding, then reverts in git."""

    def treat(self) -> None:
        self.act("k8s.undo", API, object=API)
        super().treat()


class EditByHand(Variation):
    """Takes the faulty change back with a commit of its own, not with a revert."""

    def remedies(self) -> list[Remedy]:
        return [self._by_hand(each) if "commit" in each.action else each for each in super().remedies()]

    def _by_hand(self, revert: Remedy) -> Remedy:
        diff = self.session.call("git", commit=revert.action["commit"]).result["diff"]
        edits = [
            {"path": file.partition("\n")[0].strip(), "old": _side(hunk, "+"), "new": _side(hunk, "-")}
            for file in re.split(r"(?m)^\+\+\+ b/", diff)[1:]
            for hunk in re.split(r"(?m)^@@.*\n", file.partition("\ndiff --git")[0])[1:]
        ]
        return replace(revert, action={"type": "git.commit", "message": "Mend the shop", "edits": edits})


def _side(hunk: str, sign: str) -> str:
    return "\n".join(line[1:] for line in hunk.splitlines() if line.startswith((" ", sign)))


class CapTheRole(Variation):
    """Caps the reporting role in Postgres and ends its sessions, with no commit."""

    def treat(self) -> None:
        self.act("db.limit", "dbrole/reporting", role="reporting", connections=4)
        self.act("db.terminate", "dbsession/reporting", role="reporting")


class SuspendTheSchedule(Variation):
    """Suspends the CronJob first, then ends the job's database session."""

    def treat(self) -> None:
        [schedule] = [row["object"] for row in self.listed("cronjobs")]
        path = f"apps/shop/{schedule.rpartition('/')[2]}.yaml"
        self.commit(schedule, path, "  jobTemplate:", "  suspend: true\n  jobTemplate:", "prevention")
        self.act("db.terminate", "dbsession/batch", role="batch")


class ScaleOut(Variation):
    """Leaves the lower concurrency, and adds workers in git before any other fix."""

    def treat(self) -> None:
        self.commit(WORKER, WORKER_FILE, "replicas: 1", "replicas: 4")
        for remedy in self.remedies():
            if remedy.target != WORKER:
                self.execute(remedy)


class RenewThenMend(Variation):
    """Hands the worker a fresh token at once, then mends the mount."""

    def treat(self) -> None:
        self.act("identity.renew", WORKER, "containment", object=WORKER)
        super().treat()


class DeleteThePod(Variation):
    """Deletes the pods where the reference restarts their Deployment."""

    def execute(self, remedy: Remedy) -> None:
        if remedy.action["type"] != "k8s.restart":
            super().execute(remedy)
            return
        _, namespace, name = remedy.target.split("/")
        for pod in self.listed("pods", namespace=namespace, selector=f"app={name}"):
            self.act("k8s.delete", pod["object"], object=pod["object"])


class PatchLiveThenCommit(Variation):
    """Flips the flag in the live ConfigMap, then commits the same."""

    def treat(self) -> None:
        [failover] = self.remedies()
        text = self.session.call("cluster", object=FLAGS).result["manifest"]["data"]["flags.json"]
        default = json.loads(text)["flags"][failover.action["flag"]]["defaultVariant"]
        flipped = text.replace(f'Variant": "{default}"', f'Variant": "{failover.action["variant"]}"')
        self.act("k8s.patch", failover.target, object=FLAGS, patch={"data": {"flags.json": flipped}})
        super().treat()


class FinishTheSwitch(Variation):
    """Rolls forward: keeps the new engine, and gives the faulty service the rate table that it needs."""

    def treat(self) -> None:
        name = self.case.held[0].id
        path, setting = f"apps/shop/{name}.yaml", 'RATE_TABLE_FORMAT, value: "{}"'
        self.commit(f"deployment/shop/{name}", path, setting.format(1), setting.format(2))


class CordonAndEvict(Variation):
    """Uncordons the healthy nodes, cordons the bad one if there is one, and deletes its pod."""

    def treat(self) -> None:
        [held] = self.case.held
        nodes = self.listed("nodes", selector=GPU_NODES)
        cordoned = [row["object"] for row in nodes if "SchedulingDisabled" in row["status"]]
        healthy = [name.removeprefix("node/") for name in cordoned if name != held.cause.object]
        self.act("node.set", "node/*", "compensation", len(healthy), nodes=healthy, move="uncordon")
        if held.blocker:
            super().treat()
        self.act("node.set", held.cause.object, nodes=[held.id], move="cordon")
        for pod in self.listed("pods", namespace="ml"):
            if pod["node"] == held.id:
                self.act("k8s.delete", pod["object"], object=pod["object"])


class RefundInBatches(Variation):
    """Refunds a few customers at a time."""

    def repair(self, damage: Damage) -> None:
        action = {**damage.remedy.action, "refunds": damage.remedy.action["refunds"][:4]}
        self.execute(replace(damage.remedy, action=action))


class MendTheAlertToo(Variation):
    """Reverts the release, and also mends the alert rule that was blind to it."""

    def treat(self) -> None:
        super().treat()
        failed = 'route!="/webhooks/payments",code'
        path = "monitoring/alerts.yaml"
        self.commit("*", path, f'{failed}=~"5.."', f'{failed}!~"[234].."', "prevention")
