"""A commit that saves money gives the worker less memory than it needs to start."""

from daytwo.incidents.authoring import Finding, Incident, TrueCause, Truth, Variant, finding, shown, tuning

WORKER, MANIFEST = "deployment/shop/worker", "apps/shop/worker.yaml"


class MemoryLimit(Incident):
    id = "memory-limit"
    variants = (
        Variant("too-low", "The worker is killed at its limit", "resolved", ("git",), ("containers",)),
    )
    solution = ("sh", "revert.sh", MANIFEST)

    def prepare(self) -> None:
        # A rolling update would keep the old pod until a new one was ready.
        self.edit(MANIFEST, "  replicas: 1\n", "  replicas: 1\n  strategy: {type: Recreate}\n")

    async def stage(self) -> Truth:
        smaller = "memory: 16Mi}\n            limits: {memory: 16Mi}"
        commit = self.commit("Right-size the worker", "platform-team", (MANIFEST, "memory: 128Mi}", smaller))
        self.onset()
        await self.ticks(2)
        await self.page("OrderBacklog", "WorkloadDown")
        killed = shown("the worker is killed for its memory", "OOMKilled")
        return self.truth(
            "A commit set the worker's memory limit below what it needs. Raise or remove the limit.",
            causes=[TrueCause(kinds=["memory_exhaustion", "bad_config"], objects=[WORKER], change=commit)],
            required=[killed],
            separating=[killed],
            in_scope=tuning(WORKER, "*.resources.*"),
        )

    async def judge(self) -> list[Finding]:
        steady = any(pod.restarts == 0 for pod in self.pods(WORKER))
        return [finding("cause", "limit", steady, "the worker stays up", "the worker keeps being killed")]
