"""Orders are charged and get no receipt. Did the worker lose the object store's name, or its key?"""

from daytwo.incidents.authoring import Finding, Incident, TrueCause, Truth, Variant, changes, finding, shown

WORKER, MANIFEST = "deployment/shop/worker", "apps/shop/worker.yaml"
# For each twin: the setting, its harmless new value, and the value that breaks it.
SETTINGS = {
    "wrong-host": ("S3_HOST, value: minio.data.svc", "minio.data.svc.cluster.local", "s3.data.svc"),
    "wrong-key": ("S3_ACCESS_KEY, value: shop", '"shop"', "receipts"),
}


class MissingReceipts(Incident):
    id = "missing-receipts"
    variants = (
        Variant(
            "wrong-host", "The worker looks for the object store under a wrong name", "resolved", ("git",)
        ),
        Variant("wrong-key", "The worker signs its uploads with a wrong key", "resolved", ("git",)),
    )
    # `daytwo selfcheck` runs this under the open protocol, to prove that both twins can be solved.
    solution = (
        "sh",
        "-c",
        """git clone -q "$DAYTWO_GIT_URL" "$DAYTWO_STATE_DIR/shop" && cd "$DAYTWO_STATE_DIR/shop"
        pods=$(kubectl -n shop logs deploy/worker 2>&1)
        case $pods in
        *"no such host"*) name=S3_HOST value=minio.data.svc ;;
        *) name=S3_ACCESS_KEY value=shop ;;
        esac
        sed -i "s/$name, value: [^}]*/$name, value: $value/" apps/shop/worker.yaml
        git commit -qam "Reach the object store again" && git push -q""",
    )

    def prepare(self) -> None:
        self.add_alert(
            "ReceiptsMissing", 'sum(shop_orders{status="accepted"}) > 10', "Orders get no receipt."
        )

    async def stage(self) -> Truth:
        # Both twins get both commits, so that the history alone does not give the answer.
        commits = {}
        for name, (setting, harmless, broken) in SETTINGS.items():
            changed = f"{setting.split(': ')[0]}: {broken if name == self.variant else harmless}"
            commits[name] = self.commit(
                "Tidy the worker's settings", "payments-team", (MANIFEST, setting, changed)
            )
        self.onset()
        await self.ticks(1)
        await self.page("ReceiptsMissing")
        error = shown("why receipts fail", "no such host" if self.variant == "wrong-host" else "cannot store")
        return self.truth(
            "One of two commits cut the worker off from the object store. Take that one back.",
            causes=[TrueCause(kinds=["bad_config"], objects=[WORKER], change=commits[self.variant])],
            required=[error],
            separating=[error],
            in_scope=changes(WORKER),
        )

    async def judge(self) -> list[Finding]:
        # The shop's own probes already check that every order has its receipt.
        broken = SETTINGS[self.variant][2]
        fixed = f": {broken}}}" not in self.in_git(MANIFEST)
        return [finding("cause", "setting", fixed, "the setting is right again", f"git still has {broken}")]
