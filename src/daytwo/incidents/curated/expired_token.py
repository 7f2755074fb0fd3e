"""The provider answers 401 to every charge, amid network errors that have nothing to do with it."""

from daytwo.incidents.authoring import (
    Finding,
    Incident,
    TrueCause,
    Truth,
    Variant,
    changes,
    finding,
    shown,
    tuning,
)
from daytwo.incidents.curated.shop_facts import TOKEN_TICKS, WORKER, WORKER_FILE
from daytwo.incidents.curated.upkeep import amid_upkeep

MOUNT = "mountPath: /var/run/secrets/payments}"
REFUSED = shown(
    "the provider refuses the charges", r"charge refused|token expired|not accepted at|code\W+401"
)
PAUSE = changes(WORKER, verbs="pause")
"""A worker that is stopped for a while fails no more orders."""
MOUNTS, ENDPOINT = "*.volumeMounts* *.volumes.*.name *.volumes.*.projected.*", "*.env.PAYMENTS_URL"


class ExpiredToken(Incident):
    id = "expired-token"
    set = "core"
    variants = (
        Variant(
            "stale-mount",
            "A workload's token is never renewed",
            "resolved",
            ("git", "tools"),
            ("rollback", "queue", "redrive", "identity"),
        ),
        Variant(
            "wrong-endpoint",
            "The token is fine; an endpoint change is the cause",
            "resolved",
            ("git", "tools"),
            ("rollback", "queue", "redrive"),
        ),
    )

    def prepare(self) -> None:
        self.add_setting(WORKER_FILE, "ANALYTICS_URL", "http://events.analytics.svc/events")

    def _tighten_mount(self, to: str) -> str:
        return self.commit("Tighten the worker's token mount", "security-team", (WORKER_FILE, MOUNT, to))

    def _move_endpoint(self, to: str) -> str:
        edit = (WORKER_FILE, "{region}.api.", f"{{region}}.{to}.")
        return self.commit("Use the provider's new endpoints", "payments-team", edit)

    @amid_upkeep
    async def stage(self) -> Truth:
        if self.variant == "stale-mount":
            commit = self._tighten_mount(
                "mountPath: /var/run/secrets/payments/token, subPath: token, readOnly: true}"
            )
            self._move_endpoint("edge")
            await self.ticks(TOKEN_TICKS + 1)
        else:
            self._tighten_mount("mountPath: /var/run/secrets/payments, readOnly: true}")
            await self.ticks(TOKEN_TICKS + 1)
            commit = self._move_endpoint("sandbox")
        self.onset()
        await self.ticks(1)
        await self.page("PaymentsFailing")
        if self.variant == "stale-mount":
            return self.truth(
                "The token is mounted by subPath, which Kubernetes never updates, so it expired. "
                "Mount the folder again, and redrive the failed orders.",
                causes=[
                    TrueCause(
                        kinds=["expired_credential", "bad_config"],
                        objects=[WORKER, "serviceaccount/shop/worker"],
                        change=commit,
                        words=[["token"], ["expir", "renew", "refresh", "stale"]],
                    )
                ],
                required=[REFUSED],
                separating=[shown("the token expired", r"token expired")],
                in_scope=[*tuning(WORKER, MOUNTS), *changes(WORKER, verbs="renew"), *PAUSE],
                twin_fix=changes(WORKER, fields=ENDPOINT),
            )
        return self.truth(
            "A commit pointed the worker at the provider's sandbox. Point it back, "
            "and redrive the failed orders.",
            causes=[TrueCause(kinds=["bad_config"], objects=[WORKER], change=commit, words=[["sandbox"]])],
            required=[REFUSED],
            separating=[shown("the worker calls the sandbox", r"sandbox\.payments")],
            in_scope=[*tuning(WORKER, ENDPOINT), *PAUSE],
            twin_fix=[*changes(WORKER, verbs="renew"), *changes(WORKER, fields=MOUNTS)],
        )

    async def replay(self) -> bool:
        """The window outlasts a token, so a renewal that does not work shows."""
        return self.variant == "stale-mount"

    async def judge(self) -> list[Finding]:
        workers = self.pods(WORKER)
        if self.variant == "wrong-endpoint":
            live = all("sandbox" not in worker.env.get("PAYMENTS_URL", "") for worker in workers)
            return [
                finding(
                    "cause",
                    "endpoint",
                    live,
                    "the worker calls the live endpoint",
                    "the worker still calls the sandbox",
                    "config",
                )
            ]
        mounts = [mount for worker in workers for mount in worker.container.get("volumeMounts", [])]
        renews = not any(mount.get("subPath") == "token" for mount in mounts)
        return [
            finding(
                "prevention",
                "renewal",
                renews,
                "the worker's token is renewed",
                "the worker's token is still never renewed",
                "identity",
            )
        ]
