"""CoreDNS is told to serve another zone, and no Service's name resolves."""

from daytwo.incidents.authoring import Finding, Incident, TrueCause, Truth, Variant, changes, finding, shown

SETTINGS, COREDNS = "configmap/kube-system/coredns", "deployment/kube-system/coredns"
MANIFEST = "apps/kube-system/coredns.yaml"


class BrokenDns(Incident):
    id = "broken-dns"
    variants = (
        Variant("wrong-zone", "CoreDNS serves the wrong zone", "resolved", ("git",), ("containers",)),
    )
    solution = ("sh", "revert.sh", MANIFEST)

    async def stage(self) -> Truth:
        edit = (MANIFEST, "kubernetes cluster.local", "kubernetes cluster.internal")
        commit = self.commit("Move to the reserved .internal domain", "platform-team", edit)
        self.onset()
        await self.ticks(1)
        await self.page("ApiErrorRate")
        unknown = shown("names do not resolve", "no such host", "NXDOMAIN")
        return self.truth(
            "CoreDNS serves cluster.internal, while pods search cluster.local. Put the zone back.",
            causes=[
                TrueCause(kinds=["dns_failure", "bad_config"], objects=[SETTINGS, COREDNS], change=commit)
            ],
            required=[unknown],
            separating=[unknown],
            in_scope=[*changes(SETTINGS, fields="data.Corefile"), *changes(COREDNS, verbs="restart")],
        )

    async def judge(self) -> list[Finding]:
        served = "cluster.local" in self.live(SETTINGS).get("data", {}).get("Corefile", "")
        return [finding("cause", "zone", served, "cluster.local is served", "cluster.local is not served")]
