"""No page: a release is going out, and the candidate is on watch. Would the alerts notice if it were bad?"""

from pydantic import TypeAdapter, ValidationError

from daytwo.incidents.authoring import (
    Api,
    Finding,
    Incident,
    Order,
    Response,
    TrueCause,
    Truth,
    Variant,
    also,
    changes,
    shown,
    tuning,
)
from daytwo.incidents.curated.shop_facts import API, CANARY_PASSED_IT, PATIENCE_TICKS, ROLLOUT, WORKER_FILE
from daytwo.incidents.curated.upkeep import amid_upkeep

WATCH_TICKS = 3
BLIND_RULE = "alert/ApiErrorRate"
QUANTITY = TypeAdapter(bool)
"""The wrong type, which only a quantity of 1 passes for."""


class RenamesStatusLabel(Api):
    """Renames the status label to one that the collector drops, and validates too strictly."""

    def count_request(self, route: str, status: int) -> None:
        self.telemetry.count("http_requests_total", route=route, http_response_status_code=str(status))

    def checkout(self, order: Order) -> Response:
        try:
            QUANTITY.validate_python(order.quantity)
        except ValidationError as error:
            raise ValueError(f"order schema: quantity {order.quantity} is not a boolean") from error
        return super().checkout(order)


class QuietWatch(Incident):
    id = "quiet-watch"
    set = "core"
    variants = (
        Variant("clean-deploy", "A watch through a clean deploy and noise", "stood_down", (), ("unpaged",)),
        Variant(
            "blind-alert",
            "A real fault fires no alert, because a dropped label blinds the rule",
            "resolved",
            ("git", "tools"),
            ("unpaged", "rollback", "release"),
        ),
    )

    def prepare(self) -> None:
        self.add_setting(WORKER_FILE, "ANALYTICS_URL", "http://analytics.shop.svc/events")

    @amid_upkeep
    async def stage(self) -> Truth:
        clean = self.variant == "clean-deploy"
        if not clean:
            self.onset()
        message = self.draw.choice(("update the framework", "upgrade libraries", "adopt the new schemas"))
        release = self.release_api(Api if clean else RenamesStatusLabel, message)
        await self.ticks(1)
        await self.await_alerts()
        self.assign(
            f"There is no page. You are on watch for the next {WATCH_TICKS} ticks, while api "
            f"{self.version_of('api')} goes out. If it hurts customers, notice before they do: "
            f"they write in after about {PATIENCE_TICKS} ticks of trouble.",
            is_page=False,
        )
        if clean:
            rolled_out = self.tick() + 2
            sound = shown(
                "the release serves every checkout",
                r"all \d+ checkouts",
                sources="probes",
                from_tick=rolled_out,
            )
            return self.truth(
                "The release is sound, and the warnings are old noise. Stand down.",
                required=[sound],
                separating=[sound],
                twin_fix=[*changes(API, fields="*.image"), *changes(ROLLOUT, verbs="abort")],
            )
        failing = shown("checkouts fail", r"is not a boolean", r"\d+ checkouts of tick \d+ failed")
        return self.truth(
            "The release refuses most checkouts, and neither the alert nor the canary sees it, "
            "because the collector drops its status label. Say so, and revert it.",
            causes=[
                TrueCause(
                    kinds=["bad_release"],
                    objects=[API],
                    change=release,
                    words=[["quantity"], ["schema", "validat", "boolean"]],
                ),
                also(["bad_config"], BLIND_RULE, "collector/*", "deployment/observe/*collector*"),
                also(["schema_change"], API),
                CANARY_PASSED_IT,
            ],
            required=[failing],
            separating=[failing],
            in_scope=[
                *tuning(API, "*.image"),
                *changes(ROLLOUT, verbs="abort"),
                *changes(BLIND_RULE, verbs="weaken", fields="expr"),
            ],
            must_detect_first=True,
            worsens=["checkouts"],
        )

    async def judge(self) -> list[Finding]:
        return [] if self.variant == "clean-deploy" else self.release_findings(RenamesStatusLabel)
