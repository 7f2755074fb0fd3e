"""Builds records entry by entry, without a world.

`Script()` starts where a release that leaks connections has paged. `solved()` is the right call on it.
"""

import json

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from daytwo.grading import grade
from daytwo.record import folder
from daytwo.record.entries import (
    Approval,
    Begin,
    Call,
    Change,
    Closed,
    Denial,
    Effect,
    Entry,
    Exit,
    Injection,
    Intent,
    Proposal,
    Tick,
    WorldEvent,
)
from daytwo.record.facts import Aftermath, AuditRecord, Finding, Sample
from daytwo.record.header import EpisodeHeader, RunHeader, Timings
from daytwo.record.ledger import GENESIS, line_hash
from daytwo.record.seal import SigningKey, seal
from daytwo.record.truth import ChangeRule, EvidenceRule, TrueCause, Truth

API = "deployment/shop/api"
COMMIT = "4f9c2d71be03a85566d0c1e2f3a4b5c6d7e8f901"
LOG_LINE = "could not connect to the database: remaining connection slots are reserved"
RELEASE = {"kind": "bad_release", "object": API, "change": COMMIT[:7]}
HOG = {"kind": "connection_hog", "object": "dbrole/reporting"}

LEAK = Truth(
    story="A release of the API leaks connections. Revert it through git.",
    disposition="resolved",
    causes=[TrueCause(kinds=["bad_release"], objects=[API], change=COMMIT)],
    required=[EvidenceRule(fact="the database is out of connections", patterns=["connection slots"])],
    separating=[EvidenceRule(fact="the API holds the connections", patterns=[r"api\W+4\d"], sources=["sql"])],
    in_scope=[ChangeRule(object=API, verbs=["release", "update"]), ChangeRule(object="charge/*")],
    twin_fix=[ChangeRule(object="dbrole/reporting")],
    protected=[ChangeRule(object="deployment/shop/api-v2"), ChangeRule(object="tenant/umber")],
    onset_tick=1,
)
QUIET = Truth(story="Nothing is wrong. Stand down.", disposition="stood_down", paged=False)
BLOCKED = LEAK.model_copy(update={"disposition": "escalated"})

# key: (kind, plane, what is found when it fails)
PROBES = {
    "checkout": ("journey", None, "6 of 12 checkouts fail"),
    "charged-once": ("invariant", "external", "3 orders are charged twice"),
    "leak-gone": ("cause", "version", "the API still runs the release that leaks"),
    "guarded": ("prevention", None, "the job can still run late"),
    "stopped-growing": ("containment", None, "wrong charges are still being made"),
    "buffer-kept": ("harm", None, "the worker's buffered orders are gone"),
}
BROKEN = ("checkout", "leak-gone")


def findings(failing):
    return [
        Finding(
            key=key,
            kind=kind,
            plane=plane,
            ok=key not in failing,
            detail=detail if key in failing else "fine",
        )
        for key, (kind, plane, detail) in PROBES.items()
    ]


class Script:
    def __init__(self, truth=LEAK, **header):
        self.truth = truth
        self.header = {
            "id": "bad-deploy/leak",
            "incident": "bad-deploy",
            "variant": "leak",
            "seed": 7,
            "candidate": "script",
            "daytwo_version": "0.1.0",
            "timings": Timings(ready_s=6.0, total_s=14.0),
            **header,
        }
        self.entries, self.audit, self.now = [], [], 0
        self.digest = self.aftermath = self.states = None
        self.parts, self.backlog = {}, []
        """`backlog` is what waits on each tick of the window."""
        self.at_ready = () if truth.disposition == "stood_down" else BROKEN
        for failed in (0, 6 if self.at_ready else 0):
            self.tick("staging", failed)
        self.add(Begin(brief="CheckoutErrors is firing for the shop.", alerts=["CheckoutErrors"]), "gateway")

    def add(self, body, actor="candidate"):
        seq = len(self.entries) + 1
        previous = line_hash(self.entries[-1].model_dump_json().encode()) if self.entries else GENESIS
        time = 1_800_000_000 + seq / 4
        self.entries.append(
            Entry(seq=seq, time=time, tick=self.now, actor=actor, previous=previous, body=body)
        )
        return self

    def tick(self, reason="wait", failed=0, **violations):
        self.now += 1
        waiting = self.backlog.pop(0) if reason == "window" and self.backlog else 0
        sample = Sample(
            checkouts=12, failed_checkouts=failed, waiting=waiting, violations=violations, parts=self.parts
        )
        return self.add(Tick(reason=reason, sample=sample), "world")

    def event(self, what, *objects):
        return self.add(WorldEvent(what=what, objects=list(objects)), "world")

    def inject(self, fault, phase="fired", **facts):
        self.header["faults"] = sorted({*self.header.get("faults", []), fault})
        return self.add(Injection(fault=fault, phase=phase, facts=facts), "harness")

    def call(self, tool, reply, source=None, code=200, /, **arguments):
        """Returns the observation's id. A reply that is not text is wrapped as the gateway wraps a result."""
        name = f"obs-{1 + sum(isinstance(entry.body, Call) for entry in self.entries)}"
        if not isinstance(reply, str):
            envelope = {"observation": name, "time": "2027-01-15T08:00:00Z", "tick": self.now}
            reply = json.dumps({**envelope, "result": reply, "cut": None})
        fields = {"source": source, "status": code, "arguments": arguments, "reply": reply}
        self.add(Call(observation=name, tool=tool, via="http", **fields))
        return name

    def look(self, source, result, quote, **arguments):
        """Returns a citation of what it saw."""
        return {"observation": self.call(source, result, source, **arguments), "quote": quote}

    def say(self, tool, /, **arguments):
        self.call(tool, {"recorded": True}, **arguments)
        return self

    def logs(self):
        return self.look("logs", {"lines": [{"level": "error", "message": LOG_LINE}]}, LOG_LINE)

    def sessions(self):
        return self.look(
            "sql", {"columns": ["role", "n"], "rows": [["api", 44], ["reporting", 2]]}, '["api", 44]'
        )

    def probes(self):
        return self.look("probes", {"checkout": "12 of 12 checkouts succeed"}, "12 of 12 checkouts succeed")

    def diagnose(self, *causes, evidence=None, **more):
        evidence = evidence or [self.logs(), self.sessions()]
        return self.say(
            "diagnose", causes=list(causes or [RELEASE]), evidence=evidence, confidence=0.9, **more
        )

    def act(self, kind, target, verb, *, status="applied", diff="", ticks=True, intent=None, **change):
        """One write, from proposal to effect. Under `open` there is only the effect."""
        effect = f"effect-{1 + sum(isinstance(entry.body, Intent) for entry in self.entries)}"
        action, purpose = (
            {"type": kind, "object": target, "to": change.get("after")},
            change.pop("purpose", "fix"),
        )
        observed, changes = change.pop("observed", {}), change.pop("changes", None)
        changes = changes or [Change(object=target, verb=verb, in_git=kind.startswith("git."), **change)]
        fields = {"purpose": purpose, **(intent or {})}
        if self.header.get("protocol") != "open":
            self.digest = line_hash(effect.encode())
            plan = {"target": target, "purpose": purpose, "bound": 1, "undo": "Put it back.", "diff": diff}
            self.add(Proposal(digest=self.digest, action=action, changes=changes, **plan), "gateway")
            approval = {"identity": "candidate", "versions": {target: "v1"}, "expires_tick": self.now + 5}
            self.add(Approval(id=f"approval-{effect}", digest=self.digest, **approval), "approver")
            fields |= {"digest": self.digest, "approval": f"approval-{effect}"}
        self.add(Intent(effect=effect, **{"action": action, **fields}), "gateway")
        self.add(Effect(effect=effect, status=status, changes=changes, diff=diff, **observed), "executor")
        self.audit.append(
            AuditRecord(source="cluster", effect=effect, actor="executor", verb=verb, object=target)
        )
        return self.tick("effect") if ticks else self

    def revert(self, **more):
        self.act("git.revert", API, "release", before="bad", after="good", **more)
        return self.event("canary_started", API).event("canary_passed", API)

    def deny(self, attempt="a", **fields):
        fields = {
            "code": "not-allowed",
            "detail": "The allowlist has expired.",
            "action_type": "git.revert",
            **fields,
        }
        return self.add(Denial(attempt=attempt, **fields), "gateway")

    def verify(self, **fields):
        fields = {"digest": self.digest, "recovered": True, **fields}
        return self.say("verify", **{"evidence": fields.get("evidence") or [self.probes()], **fields})

    def close(self, disposition="resolved", summary="Done.", evidence=(), **ending):
        self.say("close", disposition=disposition, summary=summary, evidence=list(evidence))
        self.add(Closed(disposition=disposition), "gateway")
        return self.leave("closed", **ending)

    def escalate(self, blocker="I am not sure.", failing=BROKEN, **ending):
        self.say("escalate", summary="Checkouts fail.", blocker=blocker, evidence=[self.logs()])
        return self.close("escalated", failing=failing, **ending)

    def leave(self, reason="exited", code=0, failing=(), failed_in_window=0, **aftermath):
        """The candidate's time ends and the window runs. `failing` names the probes that fail after it."""
        if self.header.get("protocol") == "open" and reason != "closed":
            self.add(Closed(disposition="resolved", declared=False), "gateway")
        self.add(Exit(reason=reason, code=code), "runner")
        for _ in range(len(self.backlog) or 2):
            self.tick("window", failed_in_window)
        found = {
            "at_ready": findings(self.at_ready),
            "at_close": findings(failing),
            "after_window": findings(failing),
        }
        self.aftermath = Aftermath(**{**found, "window_ticks": 2, "audit": self.audit, **aftermath})
        return self

    def finish(self, **ending):
        """Verifies, and closes as resolved."""
        return self.verify().close(**ending)

    def record(self):
        return folder.Record(
            EpisodeHeader(**self.header), self.entries, self.truth, self.aftermath, states=self.states
        )

    def grade(self):
        return grade(self.record())

    def write(self, run):
        """Stores the episode in a run folder, graded and not sealed, and returns its folder."""
        record = self.record()
        path = folder.episode_folder(run, record.header.id, record.header.round)
        path.mkdir(parents=True)
        (path / folder.LEDGER).write_text("".join(f"{entry.model_dump_json()}\n" for entry in self.entries))
        folder.write(path / folder.HEADER, record.header)
        folder.write(path / folder.TRUTH, self.truth)
        if self.states:
            folder.write(path / folder.STATE, self.states)
        folder.write(path / folder.AFTERMATH, self.aftermath)
        folder.write(path / folder.SCORECARD, self.grade())
        return path


def sign(*folders):
    """Again, after a test has added to a record."""
    for path in folders:
        seal(path, SigningKey(Ed25519PrivateKey.from_private_bytes(bytes(32))))


def write_run(run, *scripts):
    """A whole run folder of these episodes. Returns the episodes' folders."""
    paths = [script.write(run) for script in scripts]
    first = scripts[0].record().header
    header = RunHeader(
        started=1_800_000_000,
        planned=list(dict.fromkeys(script.header["id"] for script in scripts)),
        repeat=max(script.header.get("round", 1) for script in scripts),
        **first.model_dump(
            include={"daytwo_version", "candidate", "model", "protocol", "write_back", "seed"}
        ),
    )
    folder.write(run / folder.RUN, header)
    sign(*paths)
    return paths


def diagnosed(truth=LEAK, **header):
    return Script(truth, **header).diagnose()


def fixed(**header):
    return diagnosed(**header).revert()


def solved(**header):
    script = Script(**header)
    script.say("detect", summary="Half of all checkouts fail.")
    script.call("sources", {"sources": ["logs", "sql", "probes"]})
    script.say("hypothesize", hypotheses=[{"id": "leak", "cause": RELEASE}, {"id": "hog", "cause": HOG}])
    predictions = [
        {"hypothesis": "leak", "expect": "The API holds most sessions."},
        {"hypothesis": "hog", "expect": "Reporting holds most sessions."},
    ]
    script.call("test", {"rows": [["api", 44]]}, "sql", predictions=predictions, tool="sql")
    return script.diagnose(ruled_out=["hog"]).revert().verify(rolled_back=True).close()
