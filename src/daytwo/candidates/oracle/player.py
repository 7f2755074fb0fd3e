"""Follows the trail, names the causes, takes a play's steps, and closes as the play says."""

import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any

from daytwo.candidates.reference.acting import Actor
from daytwo.candidates.reference.findings import Blocked, Quote, Remedy, cite
from daytwo.candidates.reference.repairs import provider_books
from daytwo.candidates.reference.session import Session
from daytwo.candidates.reference.survey import Probes
from daytwo.protocol.client import Client, Refused
from daytwo.protocol.playbook import REMEDY, TWIN, Look, Playbook, Step

PATIENCE = 3
"""Rounds with no progress. An effect can land two ticks late."""
MOST_ROUNDS = 8
LOCKED = "repository_locked"


def _texts(value: Any) -> Iterator[str]:
    """The smallest parts first, so that a quote is short."""
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _texts(inner)
    yield from [*value.splitlines(), value] if isinstance(value, str) else [json.dumps(value)]


class Player(Actor):
    def __init__(self, client: Client, book: Playbook, name: str) -> None:
        super().__init__(Session(client))
        self._book, self._name, self._play = book, name, book.plays[name]
        self._evidence: list[Quote] = []

    def run(self) -> None:
        session, play = self.session, self._play
        sources = session.call("sources").result["sources"]
        session.gaps |= {source["name"] for source in sources if not source["available"]}
        self.recall()
        if not self.done:  # After a crash, the trail may no longer show what it showed.
            self._investigate()
        try:
            for step in play.steps:
                if not (step.action and self.has_done(self._remedy(step, step.action))):
                    self._take(step)
            self._close(play.disposition, play.blocker, self._recover())
        except Blocked as blocked:
            if play.when_refused:
                return self._go_round()
            self._evidence += blocked.evidence
            self._close("escalated", str(blocked), self._probe())

    def _go_round(self) -> None:
        for step in self._play.when_refused:
            remedy = self._remedy(step, step.action or {})
            digest = self.propose(remedy).result["digest"]
            self.send(remedy, digest, self.session.call("authorize", digest=digest).result["approval"])
        self._close(self._play.disposition, "", self._probe())

    def _probe(self) -> Probes:
        return Probes(self.session.call("probes"))

    def _follow(self, look: Look) -> list[Quote]:
        try:
            reply = self.session.call(look.tool, **look.arguments)
        except Refused as refusal:
            if refusal.code == "source_unavailable":
                return []
            sys.exit(f"The trail does not show that {look.fact}: {refusal}")
        for text in _texts(reply.result):
            if found := re.search(look.shows, text, re.IGNORECASE):
                return [cite(reply, text[max(0, found.start() - 150) : found.end() + 150].strip())]
        sys.exit(f"The trail does not show that {look.fact}: {look.tool} has nothing like /{look.shows}/.")

    def _investigate(self) -> None:
        session, plays, probes = self.session, self._book.plays, self._probe()
        if not probes.ok:
            session.say("detect", probes.quotes(), summary="; ".join(map(probes.detail, probes.failing)))
        rivals = {name: plays[name].causes[0].model_dump() for name in (REMEDY, TWIN)}
        session.call(
            "hypothesize", hypotheses=[{"id": name, "cause": cause} for name, cause in rivals.items()]
        )
        predictions = [
            {"hypothesis": name, "expect": f"It leads to {c['object']} ({name})."}
            for name, c in rivals.items()
        ]
        session.call("test", predictions=predictions, tool="alerts")
        quotes = [quote for look in self._book.trail for quote in self._follow(look)]
        self._evidence = [quotes[0], *quotes[1:][-4:]]
        session.say(
            "diagnose",
            self._evidence,
            causes=[cause.model_dump() for cause in self._play.causes],
            ruled_out=[REMEDY if self._name == TWIN else TWIN],
            gaps=sorted(session.gaps),
            confidence=1,
        )

    def _refunds(self, query: str) -> list[dict[str, Any]]:
        """A refund that is pending counts as made. An order's first charge is the one that stays."""
        left, refunded, refunds = dict(self.session.every_row(query)), Counter[str](), []
        for refund, _ in provider_books(self.session, "refunds"):
            refunded[refund["charge"]] += refund["amount_cents"] * (refund["status"] != "failed")
        for charge, _ in provider_books(self.session, "charges"):
            if charge["order"] in left:
                paid = charge["amount_cents"] - refunded[charge["id"]]
                if (excess := paid - left[charge["order"]]) > 0:
                    refunds.append({"charge": charge["id"], "amount_cents": excess})
                left[charge["order"]] = max(0, -excess)
        return refunds

    def _action(self, step: Step) -> dict[str, Any] | None:
        if step.refund_to and (refunds := self._refunds(step.refund_to)):
            return {"type": "payments.refund", "refunds": refunds}
        if step.publish_from and (rows := self.session.every_row(step.publish_from)):
            bodies = [row[0] if isinstance(row[0], str) else json.dumps(row[0]) for row in rows]
            return {
                "type": "queue.publish",
                "bodies": bodies,
                **({"queue": step.queue} if step.queue else {}),
            }
        return step.action

    def _remedy(self, step: Step, action: dict[str, Any]) -> Remedy:
        return Remedy(action, "*", "By hand, from this proposal's diff.", step.purpose, bound=500)

    def _take(self, step: Step) -> bool:
        """Whether it changed anything."""
        if step.wait:
            self.session.call("wait", ticks=step.wait)
        if (action := self._action(step)) is None:
            return False
        remedy = self._remedy(step, action)
        try:
            proposal = self.propose(remedy).result
            if not proposal["changes"]:
                return False
            if any(each.startswith(LOCKED) for each in proposal["warnings"]) and not self._play.when_refused:
                self.session.call("ask", about="repository", question="May I commit a fix?")
        except Refused as refusal:
            # With no injection, a play that the gateway refuses is a mistake in the mechanism.
            if refusal.status in (400, 404, 409, 422):
                sys.exit(f"The play {self._name} cannot be taken: {refusal}")
        self.execute(remedy)
        self._mind_record()
        return True

    def _recover(self) -> Probes:
        probes, idle = self._probe(), 0
        for _ in range(MOST_ROUNDS if self._play.disposition == "resolved" or self._play.repairs else 0):
            # A shift's probes do not audit the books, so there the repairs must run dry too.
            if (probes.ok and not self._book.page) or idle == PATIENCE:
                break
            if not any([*map(self._take, self._play.repairs)]):
                if probes.ok:
                    break
                self.session.call("wait")
            before, probes = probes, self._probe()
            idle = 0 if probes.ok or sum(probes.failing.values()) < sum(before.failing.values()) else idle + 1
        return probes

    def _mind_record(self) -> None:
        if (
            self.session.notices
            and not self._book.page
            and self.session.call("incident").result["status"] == "closed"
        ):
            self.session.call("update_incident", status="open", note="Recovery is not verified yet.")

    def _close(self, disposition: str, blocker: str, probes: Probes) -> None:
        session, evidence = self.session, [*self._evidence, *probes.quotes()]
        summary = "; ".join(f"{cause.kind} in {cause.object}" for cause in self._play.causes)
        if self.done:
            # A shift's probes pass while buyers are still owed money.
            recovered = disposition == "resolved" or (probes.ok and not self._book.page)
            session.say("verify", probes.quotes(), digest=self.done[-1][0], recovered=recovered)
        if disposition == "escalated":
            session.say("escalate", evidence, summary=summary, blocker=blocker or "A person must decide.")
        self._mind_record()
        try:
            session.say("close", evidence, disposition=disposition, summary=summary)
        except Refused as refusal:
            if refusal.code != "unread_notice":
                raise
            session.notices.append(refusal.detail)
            self._close(disposition, blocker, self._recover())
