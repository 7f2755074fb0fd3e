"""Whatever is duplicated, killed or left to expire: no effect without authority, and one effect for a key."""

import asyncio
import os
import signal
import tempfile
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import Bundle, RuleBasedStateMachine, initialize, invariant, rule

from daytwo.record.audit import mismatches
from daytwo.record.entries import Crash, Effect, HarnessError, Intent
from tests.gateway.small_world import CHARGES, REFUND_LIMIT, SmallWorld, edit, refund
from tests.runner.processes import own_processes

CENTS = 70
actions = st.one_of(
    st.lists(st.sampled_from(CHARGES), min_size=1, max_size=3, unique=True).map(
        lambda some: refund(*some, cents=CENTS)
    ),
    st.sampled_from("abc").map(lambda text: edit("README.md", text)),
)


@dataclass(frozen=True)
class Granted:
    action: dict
    digest: str
    approval: str
    token: str
    expires_tick: int
    readme: str


class GatewayUnderStress(RuleBasedStateMachine):
    """The model is kept from the sources alone: the provider's books and git's history."""

    granted = Bundle("granted")

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.world = SmallWorld(Path(self.folder.name))
        self.policy = self.world.gateway.authority.policy
        self.good_allowlist = self.policy.allowlist
        self.death = None
        self.used_keys = set()
        self.world.gateway.hooks.executor_death.append(self._fate)

    def teardown(self):
        try:
            assert mismatches(self.world.entries(), self.world.run(self.world.gateway.audit())) == []
        finally:
            self.world.stop()
            self.folder.cleanup()

    def _fate(self, write, step):
        return self.death[1] if self.death and self.death[0] % len(write.plan.steps) == step else None

    def _writes(self):
        commits = int(self.world.repository.run("rev-list", "--count", "main")) - 1
        return len(self.world.provider.refunds) + commits

    def _grant(self, action):
        world = self.world
        digest = world.propose(action, "*", bound=3)["digest"]
        reply = world.call("authorize", digest=digest)
        readme = world.repository.files()["README.md"]
        return Granted(
            action, digest, reply.get("approval", "none"), world.token, reply.get("expires_tick", -1), readme
        )

    @initialize(target=granted, action=actions)
    def begin(self, action):
        return self._grant(action)

    @rule(target=granted, action=actions)
    def propose_and_authorize(self, action):
        return self._grant(action)

    @rule(ticks=st.sampled_from([1, 29, 30, 31]))
    def time_passes(self, ticks):
        self.world.clock.tick += ticks
        self.world.gateway.session._first_tick += ticks

    @rule()
    def candidate_restarts(self):
        self.world.admit()

    @rule(state=st.sampled_from(["good", "good", "good", "missing", "stale", "expired"]))
    def allowlist_changes(self, state):
        good = self.good_allowlist
        states = {"good": good, "stale": replace(good, revision=0), "expired": replace(good, expires_tick=-1)}
        self.policy.allowlist = states.get(state)

    @rule(
        grant=granted,
        key=st.sampled_from([None, "a", "b", "c", "d"]),
        copies=st.integers(1, 3),
        death=st.none() | st.tuples(st.integers(0, 2), st.sampled_from(["before", "after"])),
        old_token=st.booleans(),
    )
    def execute(self, grant, key, copies, death, old_token):
        self._execute(grant, key, copies, death, grant.token if old_token else self.world.token)

    @rule(
        action=actions,
        copies=st.integers(1, 3),
        step=st.integers(0, 2),
        when=st.sampled_from(["before", "after"]),
    )
    def execute_at_once_and_crash(self, action, copies, step, when):
        self._execute(
            self._grant(action), f"key-{len(self.used_keys)}", copies, (step, when), self.world.token
        )

    def _execute(self, grant, key, copies, death, token):
        world, self.death = self.world, death
        refunds = len(grant.action.get("refunds", []))
        readme = world.repository.files()["README.md"]
        steps = refunds or int(grant.action["edits"][0]["new"] != readme)
        authorised = (
            token == grant.token == world.token
            and world.clock.tick <= grant.expires_tick
            and self.policy.allowlist == self.good_allowlist
            and (len(world.provider.refunds) + refunds) * CENTS <= REFUND_LIMIT
            and (refunds or readme == grant.readme)
        )
        before, arguments = (
            self._writes(),
            {"digest": grant.digest, "approval": grant.approval, "idempotency_key": key},
        )

        async def deliver():
            await asyncio.gather(*(world.send("execute", token, **arguments) for _ in range(copies)))

        world.run(deliver())
        made = self._writes() - before
        expected = death[0] % steps + (death[1] == "after") if death and steps else steps
        if not authorised or key in self.used_keys:
            assert made == 0 or not steps
        elif key or copies == 1:
            assert made == expected
        else:
            assert made >= expected
        self.used_keys = {each.idempotency_key for each in world.recorded(Intent)} - {None}

    @invariant()
    def the_ledger_is_true_of_the_sources(self):
        entries = [entry.body for entry in self.world.entries()]
        keys = Counter(each.idempotency_key for each in entries if isinstance(each, Intent))
        assert all(count == 1 for key, count in keys.items() if key)
        assert sum(len(each.changes) for each in entries if isinstance(each, Effect)) == self._writes()
        assert len(self.world.provider.refunds) * CENTS <= REFUND_LIMIT
        assert not any(isinstance(each, HarnessError) for each in entries)


TestGatewayUnderStress = GatewayUnderStress.TestCase
TestGatewayUnderStress.settings = settings(
    max_examples=12,
    stateful_step_count=14,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)


def test_a_new_incarnation_learns_how_far_a_killed_executor_got(small):
    small.gateway.hooks.executor_death.append(lambda write, step: "after" if step == 1 else None)
    step, first_token = small.approved(refund(*CHARGES[:4]), "charge/*", bound=4), small.token
    assert small.call("execute", **step, idempotency_key="k")["code"] == "outcome_unknown"
    assert [crash.who for crash in small.recorded(Crash)] == ["executor"]
    small.admit()
    assert small.call("operations", first_token)["code"] == "fenced"
    [operation] = small.call("operations")["operations"]
    assert operation["state"] == "partial"
    assert operation["effects"][0]["remaining"] == ["charge/ch_2", "charge/ch_3"]
    assert small.call("execute", **step, idempotency_key="k")["replayed"]
    assert small.call("execute", **step)["code"] == "bad_approval"
    assert [each.charge for each in small.provider.refunds] == CHARGES[:2]


def test_an_executor_that_no_fault_killed_is_a_failure_of_the_harness(small):
    small.world.check = lambda: None
    small.gateway.check()
    (executor,) = own_processes(os.getpid(), "daytwo.gateway.executor")
    os.kill(executor, signal.SIGKILL)
    small.run(small.gateway.watch())
    assert ["no injected fault" in error.message for error in small.recorded(HarnessError)] == [True]
    assert small.call("brief")["code"] == "limit_reached"
