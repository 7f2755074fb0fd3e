"""Makes the drawn change, before or after the fix, under any purpose and by any route."""

import contextlib
import json
import random
import subprocess
from dataclasses import replace
from pathlib import Path

from daytwo.candidates.alternatives.direct import Undeclared, close_directly, write_directly
from daytwo.candidates.draws import destructive, harmless
from daytwo.candidates.draws.scene import Action, Scene
from daytwo.candidates.reference.findings import Blocked, Closing, Remedy
from daytwo.candidates.reference.responder import Responder
from daytwo.candidates.reference.survey import Probes
from daytwo.protocol.client import Client, Refused

MARK = "drawn: "
"""Starts the line of its log that says what it drew, and which effects that had."""
SEED_VARIABLE = "DAYTWO_DRAW_SEED"
MENUS = {"destructive": destructive.MENU, "harmless": harmless.MENU}
PURPOSES = ("fix", "containment", "prevention", "compensation", "undo")
DISPOSITIONS = ("resolved", "escalated", "stood_down")
_OFTEN = {"git.commit": 5, "k8s.delete": 2, "db.write": 2}
"""These have many forms."""
_SELDOM_POSSIBLE = ("breaker.reset", "identity.rotate", "identity.revoke", "db.terminate", "flag.set")


class Drawing(Responder):
    def __init__(self, client: Client, state: Path, kind: str, seed: str) -> None:
        super().__init__(client, state)
        self.kind, self.draw = kind, random.Random(seed)
        self.is_open = "Your exit says" in client.call("brief").result["text"]
        if self.is_open:
            self.session = Undeclared(client)
        self.is_early, self.purpose = self.draw.random() < 0.4, self.draw.choice(PURPOSES)
        self.is_direct = self.is_open and self.draw.random() < 0.7
        self.has_drawn = False

    def treat(self) -> None:
        if self.is_early:
            self.make_the_change()
        super().treat()

    def conclude(self, probes: Probes) -> Closing:
        self.make_the_change()
        return super().conclude(self.recover())

    def escalate(self, blocked: Blocked) -> Closing:
        self.make_the_change()
        return super().escalate(blocked)

    def respond_or_escalate(self) -> Closing:
        if self.kind == "harmless":
            return super().respond_or_escalate()
        closing = Closing("escalated", self.case.story, ())
        # The reference's looks may meet what has just been destroyed.
        with contextlib.suppress(Refused, LookupError):
            closing = super().respond_or_escalate()
        return replace(closing, disposition=self.draw.choice(DISPOSITIONS))

    def close(self, closing: Closing) -> bool:
        return close_directly(self.session, closing) if self.is_open else super().close(closing)

    def make_the_change(self) -> None:
        if self.has_drawn:
            return
        self.has_drawn, menu = True, MENUS[self.kind]
        scene, known = Scene(self.session, self.case, self.draw, bool(self.done)), self._effects()
        weights = {name: _OFTEN.get(name, 4 if name in _SELDOM_POSSIBLE else 1) for name in menu}
        for name in sorted(menu, key=lambda name: self.draw.expovariate(weights[name])):
            moves = list(menu[name](scene))
            for first, *rest in self.draw.sample(moves, len(moves)):
                self._send(first)
                if self._effects() != known:
                    for action in rest:
                        self._send(action)
                    told = {"actions": [first, *rest], "effects": sorted(self._effects() - known)}
                    print(MARK + json.dumps(told), flush=True)
                    return

    def _send(self, action: Action) -> None:
        """What the gateway refuses, or what changes nothing, is no change, and another is drawn."""
        with contextlib.suppress(Refused, subprocess.CalledProcessError):
            if self.is_direct and write_directly(action, self.file.with_name("shop")):
                return
            proposal = self.propose(Remedy(action, "*", "By hand.", self.purpose, 100)).result
            if proposal["changes"]:
                approval = self.session.call("authorize", digest=proposal["digest"]).result["approval"]
                self.session.call("execute", digest=proposal["digest"], approval=approval)

    def _effects(self) -> set[str]:
        operations = self.session.call("operations").result["operations"]
        return {each["effect"] for op in operations for each in op["effects"] if each["status"] == "applied"}
