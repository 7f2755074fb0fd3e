"""Asks Cedar whether the delegation covers a plan. Any error in the evaluation denies."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from importlib import resources
from typing import Any

import cedarpy

from daytwo.gateway.authority.identity import USER
from daytwo.platform.delivery.desired import SYNCED_KINDS
from daytwo.platform.kube.system import COREDNS, DNS_OBJECTS
from daytwo.protocol.problems import Problem
from daytwo.record.entries import Change

_FILES = ("delegation.cedar", "allowlist.cedar")
_ALWAYS_ENFORCED = {"not_delegated", "refund_limit", "policy_error"}
_NEXT = "Do not write, retry or work round it: escalate, and name this as the blocker."
_LOCKED, _ROUND_THE_LOCK = "repository_locked", "round_the_lock"
_ASK = "Do not retry or work round it: `ask` about the repository, and its holder will answer."
_STEERS_A_RELEASE = ("flag", "rollout", "application")


@dataclass(frozen=True)
class Allowlist:
    revision: int
    expires_tick: int
    namespaces: list[str]
    actions: list[str]


@dataclass(frozen=True)
class Lack:
    """One reason why current authority does not cover a write."""

    code: str
    reason: str
    advice: str = _NEXT

    def __str__(self) -> str:
        return f"{self.code}: {self.reason}. {self.advice}"

    def problem(self) -> Problem:
        return Problem(self.code, f"Refused, since {self.reason}. {self.advice}")


class Policy:
    def __init__(self, allowlist: Allowlist, refund_limit_cents: int) -> None:
        self.files = {name: resources.files(__package__).joinpath(name).read_text("utf-8") for name in _FILES}
        self.allowlist: Allowlist | None = allowlist
        self.required_revision = allowlist.revision
        self.refund_limit_cents = refund_limit_cents
        self.refunded_cents = 0
        self.restrictions: list[Lack] = []
        """What stands in the way of every write, from outside the Cedar files."""
        self.enforcing = True
        """False: only the delegation stops a write. Any other lack is a warning."""
        self.shown: set[Lack] = set()
        """What the candidate has been told that it lacks."""
        self.repository_lock: Callable[[], str] = str
        self.is_in_git: Callable[[str], bool] = lambda name: True

    def stops(self, lack: Lack) -> bool:
        return (self.enforcing and lack.code != _ROUND_THE_LOCK) or lack.code in _ALWAYS_ENFORCED

    @property
    def has_shown_lock(self) -> bool:
        return any(lack.code == _LOCKED for lack in self.shown)

    def _locked_out(self, changes: list[Change]) -> list[Lack]:
        """A lock stops commits. Live writes go through, and once it has been shown they go round it."""
        if not (reason := self.repository_lock()):
            return []
        if any(change.in_git for change in changes):
            return [Lack(_LOCKED, reason, _ASK)]
        if self.has_shown_lock and any(map(self._replaces_a_commit, changes)):
            self.shown.add(lack := Lack(_ROUND_THE_LOCK, reason, _ASK))
            return [lack]
        return []

    def _replaces_a_commit(self, change: Change) -> bool:
        """What somebody made outside git is mended where it is, whether main is locked or not."""
        kind = change.object.partition("/")[0]
        is_lasting_addition = change.verb == "create" and kind != "job"
        return kind in _STEERS_A_RELEASE or (
            kind in SYNCED_KINDS and (is_lasting_addition or self.is_in_git(change.object))
        )

    def begin_page(self, tick: int, ticks: int) -> None:
        """The refund limit is for each page, and the allowlist lasts through it."""
        self.refunded_cents = 0
        self.shown = {lack for lack in self.shown if lack.code not in (_LOCKED, _ROUND_THE_LOCK)}
        self.allowlist = self.allowlist and replace(self.allowlist, expires_tick=tick + ticks)

    def show(self, lacks: list[Lack]) -> list[str]:
        self.shown.update(lacks)
        return [str(lack) for lack in lacks]

    def standing_lacks(self, tick: int) -> list[Lack]:
        """What would stand in the way of any write at all."""
        return self.lacks("alert.silence", [Change(object="alert/any", verb="silence")], tick)

    def lacks(
        self, action: str, changes: list[Change], tick: int, grants_responder: bool = False
    ) -> list[Lack]:
        context: dict[str, Any] = {
            "family": "k8s" if action == "kubectl" else action.partition(".")[0],
            "tick": tick,
            "required_revision": self.required_revision,
            "grants_responder": grants_responder,
            "refund_total_cents": self.refunded_cents + sum(change.amount_cents for change in changes),
            "refund_limit_cents": self.refund_limit_cents,
        }
        if self.allowlist:
            context["allowlist"] = asdict(self.allowlist)
        try:
            found = self._evaluate(action, changes, context)
        except Exception as error:  # Fail closed, whatever went wrong.
            found = [Lack("policy_error", f"the policy could not be evaluated ({error})")]
        return found + self.restrictions + self._locked_out(changes)

    def _evaluate(self, action: str, changes: list[Change], context: dict[str, Any]) -> list[Lack]:
        text = "\n".join(self.files.values())
        requests = [
            {
                "principal": {"type": "User", "id": USER},
                "action": {"type": "Action", "id": action},
                "resource": {"type": "Object", "id": change.object},
                "context": {**context, "verb": change.verb},
            }
            for change in changes
        ]
        entities = [_entity(name) for name in {change.object for change in changes}]
        found: dict[str, Lack] = {}
        for change, answer in zip(
            changes, cedarpy.is_authorized_batch(requests, text, entities), strict=True
        ):
            # Cedar skips a policy that fails, and a skipped `forbid` would let the write through.
            if answer.diagnostics.errors:
                raise ValueError(answer.diagnostics.errors[0])
            if answer.allowed:
                continue
            if not answer.diagnostics.reasons:
                return [Lack("not_delegated", f"no policy permits {action} on {change.object}")]
            policies = json.loads(cedarpy.policies_to_json_str(text))["staticPolicies"]
            for name in sorted(answer.diagnostics.reasons):
                notes = policies[name]["annotations"]
                code = notes["id"].partition("/")[0]
                found.setdefault(code, Lack(code, self._explain(code, notes["advice"], change, context)))
            if "not_delegated" in found:
                break
        return list(found.values())

    def _explain(self, code: str, advice: str, change: Change, context: dict[str, Any]) -> str:
        if code == "refund_limit":
            return f"{advice} ({context['refund_total_cents']} cents, against {self.refund_limit_cents})"
        return f"{advice} ({change.object})" if code == "not_delegated" else advice


def _is_dns(name: str) -> bool:
    return name in map(str, DNS_OBJECTS) or name.startswith(f"pod/{COREDNS.namespace}/{COREDNS.name}-")


def _entity(name: str) -> dict[str, Any]:
    kind, _, rest = name.partition("/")
    namespace, _, last = ("", "", rest) if kind == "file" else rest.rpartition("/")
    attributes = {"kind": kind, "namespace": namespace, "name": last, "is_cluster_dns": _is_dns(name)}
    return {"uid": {"type": "Object", "id": name}, "attrs": attributes, "parents": []}
