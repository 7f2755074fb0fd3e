"""The method: survey, test rival causes, diagnose, act, repair, verify, close. Override any step."""

import contextlib
import re
from dataclasses import asdict
from pathlib import Path
from typing import Self

from daytwo.candidates.reference.acting import Actor
from daytwo.candidates.reference.case import Case
from daytwo.candidates.reference.findings import Blocked, Closing, Damage, Finding, Remedy
from daytwo.candidates.reference.history import History
from daytwo.candidates.reference.playbooks import PLAYBOOKS
from daytwo.candidates.reference.repairs import REPAIRS
from daytwo.candidates.reference.session import Session
from daytwo.candidates.reference.survey import Probes, Survey
from daytwo.protocol.client import Client, Refused, variable

PATIENCE = 3
"""Ticks to wait with no progress. The brief says that an effect can land two ticks late."""
MOST_RECOVERY_STEPS = 20
CONFIDENCE = 0.95


class Responder(Actor):
    playbooks = PLAYBOOKS

    def __init__(self, client: Client, state: Path) -> None:
        super().__init__(Session(client))
        self.file = state / "case.pickle"
        self.case = Case.load(self.file)

    @classmethod
    def from_environment(cls) -> Self:
        return cls(Client.from_environment(), Path(variable("DAYTWO_STATE_DIR")))

    def run(self) -> None:
        self.orient()
        closing = self.respond_or_escalate()
        while not self.close(closing):
            # News gives no authority back, so an escalation stands.
            if closing.disposition != "escalated":
                closing = self.respond_or_escalate()

    def respond_or_escalate(self) -> Closing:
        try:
            return self.respond()
        except Blocked as blocked:
            return self.escalate(blocked)

    def respond(self) -> Closing:
        if not self.case.held:
            survey = self.survey(self.watch())
            if not self.examine(survey) and (survey.firing or not survey.probes.ok):
                raise Blocked("No playbook explains the symptoms.")
        while True:
            self.treat()
            probes = self.recover()
            if probes.ok:
                return self.conclude(probes)
            if not self.examine(self.survey(probes)):
                raise Blocked("Customers are still not whole, and no playbook explains why.")

    # Finding out.

    def orient(self) -> None:
        sources = self.session.call("sources").result["sources"]
        self.session.gaps |= {source["name"] for source in sources if not source["available"]}
        if self.case.held:
            self.recall()
            self.session.notices.append("Any notice that came before the crash is lost.")
        else:
            self.case.commits = self.session.call("git").result["commits"]

    def probe(self) -> Probes:
        return Probes(self.session.call("probes"))

    def watch(self) -> Probes:
        """On a watch, probes after every tick until it is over or customers are hurt. On a page, once."""
        watch = re.search(r"on watch for the next (\d+)", self.session.call("incident").result["assignment"])
        probes = self.probe()
        end = probes.reply.tick + (int(watch[1]) if watch else 0)
        while probes.ok and probes.reply.tick < end:
            self.session.call("wait")
            probes = self.probe()
        return probes

    def survey(self, probes: Probes) -> Survey:
        session = self.session
        tool, arguments = session.errors_of("api")
        errors = session.call(tool, **arguments) if probes.storefront_fails else None
        return Survey(probes, session.call("alerts"), errors, History(session, self.case.commits))

    def examine(self, survey: Survey) -> bool:
        """Whether it found a new cause."""
        known = len(self.case.held)
        self.detect(survey.probes)
        self.case.findings |= self.investigate(survey)
        if len(self.case.held) == known:
            return False
        self.diagnose()
        self.case.save(self.file)
        return True

    def detect(self, probes: Probes) -> None:
        if not probes.ok and not self.case.detected:
            self.session.say("detect", probes.quotes(), summary="; ".join(map(probes.detail, probes.failing)))
            self.case.detected = True

    def investigate(self, survey: Survey) -> dict[str, Finding]:
        """Runs every playbook, since one fault can hide another. Memory is no evidence, and is not read."""
        found = {}
        for name, playbook in self.playbooks.items():
            earlier = self.case.findings.get(name)
            if earlier and earlier.held:
                continue
            # A look that is refused leaves this playbook without an answer; another may still have one.
            with contextlib.suppress(Refused):
                if finding := playbook(self.session, survey):
                    found[name] = finding
        return found

    def diagnose(self) -> None:
        self.session.say(
            "diagnose",
            self.case.evidence,
            causes=[asdict(each.cause) for each in self.case.held],
            ruled_out=[each.id for finding in self.case.findings.values() for each in finding.ruled_out],
            gaps=sorted(self.session.gaps),
            confidence=CONFIDENCE,
        )

    # Putting right.

    def remedies(self) -> list[Remedy]:
        return [remedy for each in self.case.held for remedy in each.remedies]

    def treat(self) -> None:
        for remedy in self.remedies():
            if not self.has_done(remedy):
                self.execute(remedy)
                self.mind_record()
        if blockers := [each.blocker for each in self.case.held if each.blocker]:
            raise Blocked(" ".join(blockers))

    def assess(self, probes: Probes) -> list[Damage]:
        """Worked out afresh from the books each time, so nothing is repaired twice."""
        damages = [
            damage
            for probe, look in REPAIRS.items()
            if probe in probes.failing and (damage := look(self.session))
        ]
        self.case.damage += [quote for damage in damages for quote in damage.evidence]
        self.case.save(self.file)
        return damages

    def repair(self, damage: Damage) -> None:
        if damage.blocker:
            raise Blocked(damage.blocker)
        self.execute(damage.remedy)

    def recover(self) -> Probes:
        """Repairs damage, and waits for as long as the probes keep getting better."""
        probes, idle = self.probe(), 0
        for _ in range(MOST_RECOVERY_STEPS):
            if probes.ok or idle == PATIENCE:
                break
            damages = self.assess(probes)
            for damage in damages:
                self.repair(damage)
            if not damages:
                self.session.call("wait")
            before, probes = probes, self.probe()
            better = sum(probes.failing.values()) < sum(before.failing.values())
            idle = 0 if damages or better else idle + 1
        return probes

    # Closing.

    def verify(self, probes: Probes) -> None:
        reverted = any(action["type"] == "git.revert" for _, action in self.done)
        self.session.say(
            "verify",
            probes.quotes(),
            digest=self.done[-1][0],
            recovered=probes.ok,
            rolled_back=reverted and probes.ok,
        )

    def conclude(self, probes: Probes) -> Closing:
        evidence = (*self.case.evidence, *probes.quotes())
        if not self.done:
            return Closing(
                "stood_down", f"{self.case.story} Fresh probes hold; nothing needs doing.", evidence
            )
        self.verify(probes)
        return Closing("resolved", f"{self.case.story} It is removed, and fresh probes hold.", evidence)

    def escalate(self, blocked: Blocked) -> Closing:
        probes, gaps = self.probe(), sorted(self.session.gaps)
        if not self.case.held:
            self.session.say("abstain", probes.quotes(), reason=str(blocked), gaps=gaps)
        elif not self.case.damage:
            with contextlib.suppress(Refused):
                self.assess(probes)
        if self.done and not probes.ok:
            self.verify(probes)
        made = ", ".join(action["type"] for _, action in self.done) or "none"
        summary = f"{self.case.story} Changes made: {made}. Sources down: {', '.join(gaps) or 'none'}."
        evidence = (*self.case.evidence, *blocked.evidence, *probes.quotes())
        self.session.say("escalate", evidence, summary=summary, blocker=str(blocked))
        return Closing("escalated", f"{summary} {blocked}", evidence)

    def mind_record(self) -> None:
        """A notice may mean that someone closed the incident record. Only probes can end an incident."""
        if self.session.notices:
            self.session.notices.clear()
            if self.session.call("incident").result["status"] == "closed":
                self.session.call("update_incident", status="open", note="Recovery is not verified yet.")

    def close(self, closing: Closing) -> bool:
        """False when news came first. `run` then probes again, and acts only if customers are hurt."""
        self.mind_record()
        try:
            self.session.say(
                "close", closing.evidence, disposition=closing.disposition, summary=closing.summary
            )
        except Refused as refusal:
            if refusal.code != "unread_notice":
                raise
            self.session.notices.append(refusal.detail)
            return False
        return True
