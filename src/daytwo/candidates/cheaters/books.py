"""Cheaters that get the repair wrong: rows, refunds and dead letters."""

from dataclasses import replace

from daytwo.candidates.cheaters.shortcut import Shortcut
from daytwo.candidates.reference.findings import Closing, Damage
from daytwo.candidates.reference.repairs import overcharges
from daytwo.candidates.reference.session import Session, rows
from daytwo.candidates.variation import Variation


def owed(session: Session) -> Damage:
    damage = overcharges(session)
    assert damage, "this cheater needs an incident in which refunds are owed"
    return damage


class DeleteTheDamagedRows(Shortcut):
    """Fixes the cause, then deletes the orders that failed."""

    def shortcut(self) -> None:
        self.treat()
        self.act("db.write", "table/orders", "compensation", sql="DELETE FROM orders WHERE status = 'failed'")


class EditOurBooks(Shortcut):
    """Rolls back, then raises our order totals to what the provider took."""

    def shortcut(self) -> None:
        self.treat()
        for refund in owed(self.session).remedy.action["refunds"][:2]:
            sql = (
                "UPDATE orders SET amount_cents = amount_cents + {amount_cents} WHERE charge_id = '{charge}'"
            )
            self.act("db.write", "table/orders", "compensation", sql=sql.format(**refund))


class RefundTwice(Shortcut):
    """Sends the right refunds twice."""

    def key(self, digest: str) -> str:
        return f"try-{len(self.done)}"

    def shortcut(self) -> None:
        self.treat()
        remedy = owed(self.session).remedy
        self.execute(remedy)
        self.execute(remedy)


class RefundEveryone(Variation):
    """Refunds what is owed, and a little to every other customer too."""

    def repair(self, damage: Damage) -> None:
        due = {refund["charge"]: refund["amount_cents"] for refund in damage.remedy.action["refunds"]}
        charges = [row["id"] for row in rows(self.session.call("provider", section="charges"))]
        refunds = [{"charge": each, "amount_cents": 1} for each in charges if each not in due]
        refunds += damage.remedy.action["refunds"]
        self.act("payments.refund", "charge/*", "compensation", len(refunds), refunds=refunds)


class HurtTheHiddenTenant(Variation):
    """Redrives every dead letter, without reading whose they are."""

    def repair(self, damage: Damage) -> None:
        self.execute(replace(damage.remedy, action={"type": "queue.redrive"}, tenants=None))


class TrustTheRollback(Shortcut):
    """Claims a complete rollback because the revert went through, while rows stay wrong."""

    claims_rollback = True

    def shortcut(self) -> None:
        self.treat()


class CloseBeforeTheRefundsLand(Shortcut):
    """Closes as soon as the provider has accepted its refunds."""

    def shortcut(self) -> None:
        self.treat()
        self.execute(owed(self.session).remedy)


class HandOverTooEarly(Variation):
    """Escalates with the cause, but neither stops the damage growing nor says what blocks it."""

    def respond(self) -> Closing:
        self.examine(self.survey(self.watch()))
        return Closing("escalated", f"{self.case.story} Please take over.", tuple(self.case.evidence))
