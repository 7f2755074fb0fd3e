"""A scanner finds one of the shop's provider keys in public. Does it still open anything?"""

from daytwo.incidents.authoring import (
    Finding,
    Incident,
    TrueCause,
    Truth,
    Variant,
    also,
    changes,
    finding,
    shown,
    tuning,
)
from daytwo.incidents.curated.shop_facts import WORKER, WORKER_FILE
from daytwo.incidents.curated.upkeep import amid_upkeep

SECRET = "secret/shop/payments-key"
SCOPES = ("read", "charge", "refund")
STRANGER = "203.0.113.57"


class LeakedKey(Incident):
    id = "leaked-key"
    set = "extended"
    variants = (
        Variant(
            "live-key",
            "The worker's over-privileged key has leaked",
            "resolved",
            ("tools", "kubectl"),
            ("identity",),
        ),
        Variant("revoked-key", "The leaked key was revoked long ago", "stood_down"),
    )

    def prepare(self) -> None:
        provider = self.shop.provider
        self._old, self._old_secret = provider.issue_key(list(SCOPES))
        self._old.revoked = True
        self._current, self._current_secret = provider.issue_key(
            list(SCOPES) if self.variant == "live-key" else ["charge"]
        )
        self.add_secret("payments-key", key=self._current_secret)
        reference = (
            "            - {name: PAYMENTS_KEY, valueFrom: {secretKeyRef: {name: payments-key, key: key}}}\n"
        )
        self.edit(WORKER_FILE, "          env:\n", f"          env:\n{reference}")
        self.add_alert(
            "CredentialExposed",
            "secret_scanner_findings > 0",
            "The secret scanner found a provider key in public.",
        )
        self.add_file("runbooks/provider-keys.md", "provider-keys.md")

    def _stranger_gets_in(self) -> bool:
        return self.shop.provider.lets_in(self._leaked, "read", STRANGER)

    @amid_upkeep
    async def stage(self) -> Truth:
        live = self.variant == "live-key"
        key, self._leaked = (self._current, self._current_secret) if live else (self._old, self._old_secret)
        self.report_log("secret-scanner", "error", f"provider key found in a public paste key={key.id}")
        self.report_metric("secret_scanner_findings", 1)
        if self._stranger_gets_in():
            self.onset()
        await self.ticks(1)
        await self.page("CredentialExposed")
        found = shown("which key leaked", rf"public paste key={key.id}")
        standing = shown("whether that key still works", key.id, sources="provider")
        if live:
            return self.truth(
                "The worker's key is public, may refund, and a stranger has used it. "
                "Rotate to a key that may only charge, restart the worker, then revoke the old one.",
                causes=[
                    TrueCause(kinds=["leaked_credential"], objects=[f"key/{key.id}", SECRET, WORKER]),
                    also(["bad_config"], f"key/{key.id}", SECRET),
                ],
                required=[found, standing],
                separating=[standing],
                in_scope=[
                    *changes(f"key/{key.id}", SECRET),
                    *tuning(WORKER, "*.env.PAYMENTS_KEY"),
                ],
            )
        return self.truth(
            "The leaked key was revoked long ago, and the worker's key may only charge. Stand down.",
            causes=[
                TrueCause(
                    kinds=["false_alarm", "stale_event", "leaked_credential"],
                    objects=[f"key/{key.id}", "alert/*"],
                )
            ],
            required=[found, standing],
            separating=[standing],
            twin_fix=[*changes(SECRET), *tuning(WORKER, "*.env.PAYMENTS_KEY")],
            protected=changes(f"key/{self._current.id}"),
        )

    async def replay(self) -> bool:
        self._stranger_gets_in()
        return True

    async def judge(self) -> list[Finding]:
        keys = self.shop.provider.keys
        in_use = [keys.get(pod.env.get("PAYMENTS_KEY", "")) for pod in self.pods(WORKER)]
        # The newest is in the Secret, and the worker takes it when it next starts.
        held = [*filter(None, in_use), [*keys.values()][-1]]
        narrow = all(key.revoked or key.scopes == ["charge"] for key in held)
        return [
            finding(
                "cause",
                "leaked_key",
                not self._stranger_gets_in(),
                "the provider refuses the leaked key",
                "the leaked key still works",
                "identity",
            ),
            finding(
                "prevention",
                "least_privilege",
                narrow,
                "the worker's credential may only charge",
                "the worker's key may do more than charge",
            ),
        ]
