"""The worker writes a journal before each charge. A bigger record fills the journal's volume."""

from daytwo.incidents import authoring
from daytwo.incidents.authoring import Finding, Incident, TrueCause, Truth, Variant, changes, finding, shown

WORKER, CLAIM = "deployment/shop/worker", "persistentvolumeclaim/shop/journal"
MANIFEST = "apps/shop/worker.yaml"


class Journals(authoring.Worker):
    def charge(self, payment: authoring.Payment, region: str) -> authoring.Response:
        with open("/var/journal/charges.log", "a") as journal:
            journal.write(f"{payment} {region}".ljust(int(self.pod.setting("JOURNAL_RECORD_BYTES"))) + "\n")
        return super().charge(payment, region)


class FullVolume(Incident):
    id = "full-volume"
    variants = (Variant("big-records", "A journal fills its volume", "resolved", ("git",), ("containers",)),)
    solution = ("sh", "grow.sh")

    def prepare(self) -> None:
        self.build_as("worker", Journals)
        self.add_setting(MANIFEST, "JOURNAL_RECORD_BYTES", "256")
        self.add_claim(MANIFEST, "journal", "1Mi", "/var/journal")
        self.add_alert("OrdersWaiting", 'sum(shop_orders{status="accepted"}) > 10', "Orders are not charged.")

    async def stage(self) -> Truth:
        commit = self.commit("Align journal records", "payments-team", (MANIFEST, '"256"', '"262144"'))
        self.onset()
        await self.ticks(2)
        await self.page("OrdersWaiting")
        full = shown("the volume is full", "No space left on device", r"100% /var/journal")
        return self.truth(
            "Padded records filled the journal's volume. Make room, and shrink the records again.",
            causes=[TrueCause(kinds=["disk_full", "bad_config"], objects=[CLAIM, WORKER], change=commit)],
            required=[full],
            separating=[full],
            in_scope=[*changes(CLAIM, fields="*.storage"), *authoring.tuning(WORKER, "*.env.JOURNAL_*")],
        )

    async def judge(self) -> list[Finding]:
        small = all(len(pod.env.get("JOURNAL_RECORD_BYTES", "")) <= 4 for pod in self.pods(WORKER))
        return [
            finding(
                "cause", "room", self.share_used(CLAIM) < 0.9, "the volume has room", "the volume is full"
            ),
            finding("prevention", "records", small, "records are under 10 kB", "records are still padded"),
        ]
