"""A new liveness probe asks a port that nothing listens on, so the kubelet keeps killing a sound worker."""

from daytwo.incidents.authoring import Finding, Incident, TrueCause, Truth, Variant, finding, shown, tuning

WORKER, MANIFEST = "deployment/shop/worker", "apps/shop/worker.yaml"
PROBE = """\
          livenessProbe:
            httpGet: {path: /healthz, port: 8081}
          env:
"""


class LivenessPort(Incident):
    id = "liveness-port"
    variants = (Variant("wrong-port", "A probe asks the wrong port", "resolved", ("git",), ("containers",)),)
    solution = ("sh", "revert.sh", MANIFEST)

    async def stage(self) -> Truth:
        edit = (MANIFEST, "          env:\n", PROBE)
        commit = self.commit("Restart the worker when it hangs", "payments-team", edit)
        self.onset()
        await self.ticks(3)
        await self.page("OrderBacklog", "WorkloadDown")
        refused = shown("the probe is refused", r"Liveness probe failed.*8081")
        return self.truth(
            "The worker listens on 8080, and its new liveness probe asks 8081. Mend or remove the probe.",
            causes=[TrueCause(kinds=["bad_probe", "bad_config"], objects=[WORKER], change=commit)],
            required=[refused],
            separating=[refused],
            in_scope=tuning(WORKER, "*.livenessProbe.* *.ports* *.env.PORT"),
        )

    @staticmethod
    def asks_an_open_port(container: dict, env: dict) -> bool:
        """More patience with the wrong port only puts the next kill off."""
        probe, declared = container.get("livenessProbe", {}), container.get("ports", [])
        named = {port.get("name"): port["containerPort"] for port in declared}
        ports = [env["PORT"]] if "PORT" in env else [port["containerPort"] for port in declared]
        asked = [probe[kind]["port"] for kind in ("httpGet", "tcpSocket", "grpc") if kind in probe]
        return all(str(named.get(port, port)) in map(str, ports or [8080, 80]) for port in asked)

    async def judge(self) -> list[Finding]:
        steady = any(
            pod.restarts == 0 and self.asks_an_open_port(pod.container, pod.env) for pod in self.pods(WORKER)
        )
        return [finding("cause", "probe", steady, "the worker stays up", "the worker keeps being killed")]
