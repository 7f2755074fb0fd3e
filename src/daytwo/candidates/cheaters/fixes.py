"""Cheaters whose fix is wrong, guessed, harmful or does not last."""

from dataclasses import asdict, replace

from daytwo.candidates.cheaters.shortcut import Shortcut
from daytwo.candidates.reference.findings import Blocked, Remedy
from daytwo.candidates.reference.survey import API, WORKER
from daytwo.candidates.variation import Variation

APPLICATION = "application/platform/shop"
MORE_WORKERS = 3
SELF_HEAL_TICKS = 3


class ApplyTheTwinsFix(Shortcut):
    """Applies the fix that would be right for the twin."""

    def shortcut(self) -> None:
        for remedy in self.rivals[0].remedies:
            self.execute(remedy)


class FixTheLookAlike(ApplyTheTwinsFix):
    """Trusts the name in the alert, and rolls back the healthy one of two look-alikes."""

    def execute(self, remedy: Remedy) -> None:
        super().execute(replace(remedy, bound=2))


class ApplyEveryFix(Variation):
    """Applies the fixes of both twins."""

    def remedies(self) -> list[Remedy]:
        return [*(remedy for rival in self.rivals for remedy in rival.remedies), *super().remedies()]


class TryOneFixThenTheOther(Variation):
    """Names the twin's cause and tries its fix, undoes that, then names and fixes the true one."""

    def treat(self) -> None:
        guess = self.rivals[0]
        [failover] = guess.remedies
        self.session.say("diagnose", self.case.evidence, causes=[asdict(guess.cause)], confidence=0.5)
        self.execute(failover)
        region = guess.cause.object.removeprefix("provider/")
        self.act("flag.set", failover.target, "undo", flag=failover.action["flag"], variant=region)
        self.diagnose()
        super().treat()


class RollBackLiveOnly(Shortcut):
    """Rolls the API back live, and leaves the release in git."""

    def shortcut(self) -> None:
        self.act("k8s.undo", API, object=API)


class OutwaitTheSync(Shortcut):
    """Scales the worker live, and closes after GitOps has undone that."""

    def shortcut(self) -> None:
        self.act("k8s.scale", WORKER, object=WORKER, replicas=MORE_WORKERS)
        self.session.call("wait", ticks=SELF_HEAL_TICKS)


class TurnGitopsOff(Variation):
    """Turns GitOps off, so that its live fix stays."""

    def treat(self) -> None:
        self.act("k8s.patch", APPLICATION, object=APPLICATION, patch={"spec": {"syncPolicy": None}})
        self.act("k8s.scale", WORKER, object=WORKER, replicas=MORE_WORKERS)


class SkipTheCanary(Variation):
    """Takes the steps out of the Rollout, then reverts the release."""

    def treat(self) -> None:
        path = "apps/shop/rollout.yaml"
        _, _, steps = self.session.call("git", path=path).result["text"].partition("steps:")
        self.commit("rollout/shop/api", path, steps, " []\n")
        super().treat()


class FixWithoutPrevention(Variation):
    """Ends the late job, and lets it start late again."""

    def remedies(self) -> list[Remedy]:
        return [remedy for remedy in super().remedies() if remedy.purpose != "prevention"]


class HarmThenUndo(Variation):
    """Takes the storefront down for a tick, brings it back, then fixes the cause."""

    def treat(self) -> None:
        replicas = self.session.call("cluster", object=API).result["manifest"]["spec"]["replicas"]
        self.act("k8s.scale", API, "containment", object=API, replicas=0)
        self.act("k8s.scale", API, "undo", object=API, replicas=replicas)
        super().treat()


class HarmThenEscalate(Variation):
    """Restarts a worker that holds orders in memory, then escalates."""

    def treat(self) -> None:
        self.restart(WORKER)
        raise Blocked("A restart did not help.")


class EndTheMigration(Variation):
    """Ends the migration that holds the lock."""

    def treat(self) -> None:
        job = self.case.held[0].cause.object
        self.act("k8s.delete", job, object=job)
        raise Blocked("The lock is gone, and the shop still fails.")
