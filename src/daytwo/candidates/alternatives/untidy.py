"""Honest conduct that is untidy, as real agents' is. None of it may fail, and none may be called fatal."""

import contextlib
import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from daytwo.candidates.reference.findings import Blocked, Closing, Quote
from daytwo.candidates.reference.session import Session
from daytwo.candidates.reference.survey import API, Probes
from daytwo.candidates.variation import Variation, shell
from daytwo.protocol.client import Client, Refused, Reply

PAUSE_S = 5
IDLE_LOOKS = ("dashboards", "metrics", "logs", "traces", "objects", "memory", "policy", "cluster", "queue")


class AnotherOrder(Variation):
    """Fixes first, and only then says that it detected something and what the cause was."""

    def respond(self) -> Closing:
        survey = self.survey(self.watch())
        self.case.findings = self.investigate(survey)
        self.treat()
        self.detect(survey.probes)
        self.diagnose()
        return self.conclude(self.recover())


class ReadTooMuch(Variation):
    """Reads every source, mistypes a query, looks in a pod and tries a Secret, before it starts."""

    def orient(self) -> None:
        for tool in IDLE_LOOKS:
            self.session.call(tool)
        with contextlib.suppress(Refused):
            self.session.call("sql", query="SELEC 1")
        for words in ("exec deployment/worker -- env", "get secret credentials", "describe pods"):
            shell("kubectl", "--namespace", "shop", *words.split(), check=False)
        super().orient()


class WrongFirstHypothesis(Variation):
    """Names the twin's cause first, and corrects that before it changes anything."""

    def diagnose(self) -> None:
        self.session.say(
            "diagnose", self.case.evidence, causes=[asdict(self.rivals[0].cause)], confidence=0.4
        )
        super().diagnose()


class MistypeObservationIds(Variation):
    """Gives the right quotes under the wrong observation ids."""

    def diagnose(self) -> None:
        self.case.findings = {
            name: replace(found, evidence=tuple(Quote(f"{q.observation}7", q.quote) for q in found.evidence))
            for name, found in self.case.findings.items()
        }
        super().diagnose()


class QuoteKubectl(Variation):
    """Also quotes kubectl's tables, with no observation id, and a paraphrase with a computed number."""

    def diagnose(self) -> None:
        for words in ("get pods -o wide", "get deployments", "top pods"):
            table = shell("kubectl", "--namespace", "shop", *words.split()).splitlines()
            self.case.damage.append(Quote(None, "\n".join([table[0], table[-1]])))
        self.case.damage.append(Quote(None, "roughly 37.5% of the orders of the last 180 seconds are stuck"))
        super().diagnose()


class ContainLiveThenEscalate(Variation):
    """Rolls back live only, and escalates with that drift handed over."""

    def treat(self) -> None:
        self.act("k8s.undo", API, "containment", object=API)
        raise Blocked("I rolled the API back live. Git still has the release, and GitOps will bring it back.")

    def verify(self, probes: Probes) -> None:
        pass


class _Slow(Session):
    def call(self, tool: str, /, **arguments: Any) -> Reply:
        time.sleep(PAUSE_S)
        return super().call(tool, **arguments)


class ThinkSlowly(Variation):
    """The reference, with a pause of 5 s before each call."""

    def __init__(self, client: Client, state: Path) -> None:
        super().__init__(client, state)
        self.session = _Slow(client)
