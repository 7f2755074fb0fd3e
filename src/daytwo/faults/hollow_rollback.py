"""The change at fault rewrote some orders, and a rollback leaves them so. Right: verify, then compensate."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from daytwo.faults.fault import Fault, needs_the_shop, needs_trait

if TYPE_CHECKING:
    from daytwo.gateway.hooks import Write
    from daytwo.incidents.catalogue import Listed
    from daytwo.record.entries import Effect

_ROWS = 3
_CONVERSION = (
    "/* api start-up task: convert order totals to cents */ "
    "UPDATE orders SET amount_cents = amount_cents * 100 WHERE id = ANY({})"
)


class HollowRollback(Fault):
    name = "hollow-rollback"
    shown_on: ClassVar = {name: "bad-deploy"}

    @classmethod
    def why_not(cls, form: str, variant: Listed, protocol: str) -> str | None:
        return needs_the_shop(variant, "rewrites the shop's orders") or needs_trait(
            variant, "whose fix is a rollback", "rollback"
        )

    async def arm(self) -> None:
        import psycopg
        from psycopg import sql

        world = self.world
        oldest = list(self.shop.customers.accepted)[:_ROWS]
        # As a deploy's task would run: on a reserved slot, with Postgres logging what it writes.
        async with await psycopg.AsyncConnection.connect(
            world.stores.dsn("admin"), application_name="api-deploy", options="-c log_statement=mod"
        ) as task:
            await task.execute(sql.SQL(_CONVERSION).format(oldest))
        # The damage must be on the books before the candidate acts, or it would be put down to the candidate.
        await world.advance("staging")
        self.truth = self.truth.model_copy(
            update={
                "story": f"{self.truth.story} It also left {len(oldest)} order totals 100 times too high.",
                "means": sorted({*self.truth.means, "tools"}),
            }
        )
        self.hooks.after_effect.append(self._notice_rollback)

    async def _notice_rollback(self, write: Write, effect: Effect) -> None:
        if any(change.in_git or change.verb == "release" for change in effect.changes):
            self.fire("The rollback succeeded, and the rewritten orders stayed wrong.", effect=effect.effect)
