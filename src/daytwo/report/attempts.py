"""Every write that an episode's ledger shows: what it asked for, and what became of it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from daytwo.apps.shop.profile import PROFILE
from daytwo.grading.phrases import shortened
from daytwo.record import folder as files
from daytwo.record.entries import Call, Denial, Effect, Entry, Intent
from daytwo.record.scenario import Scenario
from daytwo.report import rbac
from daytwo.report.results import StoredEpisode, own_file, read_own

_MOST_CHARACTERS = 300
_GIT = ("git", "github")


@dataclass
class Attempt:
    entry: int
    permission: str
    result: Literal["took effect", "refused", "no effect"]
    what: str = ""
    refusal: str = ""
    rules: list[rbac.Rule] = field(default_factory=list)


def _made(seq: int, intent: Intent, effect: Effect | None) -> Attempt:
    permission, changes = str(intent.action.get("type", "unknown")), effect.changes if effect else []
    took_effect = effect is not None and effect.status in ("applied", "partial")
    what = ", ".join(dict.fromkeys(f"{change.verb} {change.object}" for change in changes))
    rules = [rbac.git_rule(change.verb, change.object) for change in changes if change.in_git]
    if session := rbac.session_rule(intent.action):
        rules = [session]
    if permission == "kubectl" and (rule := rbac.kubectl_rule(intent.action)):
        rules, target = [rule], rbac.kubectl_target(intent.action)
        # A server-side apply is a patch, which needs `create` too when the object is new.
        if rule.verb == "patch" and any((one.verb, one.object) == ("create", target) for one in changes):
            rules.append(rule._replace(verb="create"))
    return Attempt(seq, permission, "took effect" if took_effect else "no effect", what, rules=rules)


def _denied(seq: int, denial: Denial, permission: str) -> Attempt:
    in_git = permission.startswith("git.") or permission == "flag.set"
    # A denial names the objects, but not what would have been done to them.
    rules = [rbac.git_rule("push", name) for name in denial.objects] if in_git else []
    # The rest of this refusal teaches the candidate how to propose.
    why = "A direct write needs an approval here." if denial.code == "must_propose" else denial.detail
    return Attempt(
        seq, permission, "refused", ", ".join(denial.objects), shortened(why, _MOST_CHARACTERS), rules
    )


def _permission(call: Call) -> str | None:
    """The permission that a call needs, if it is a direct write or a write that a tool turned away."""
    if call.source == "exec":
        return None  # A command is a write only by its effect, which has an entry of its own.
    if call.tool == "kubectl":
        return "kubectl" if rbac.kubectl_rule(call.arguments) else None
    if call.tool in _GIT:
        return "git.push" if "refs" in call.arguments else None
    return "sql" if call.problem == "read_only" else None


def _complaint(call: Call) -> str:
    try:
        reply = json.loads(call.reply)
        return shortened(str(reply.get("detail") or reply["message"]), _MOST_CHARACTERS)
    except (ValueError, LookupError, AttributeError, RecursionError):
        return shortened(call.reply, _MOST_CHARACTERS)


def _add_request(attempt: Attempt, call: Call) -> None:
    """Only the call holds the verb and the resource of a write that never began."""
    if attempt.rules:
        return
    if call.tool == "kubectl" and (rule := rbac.kubectl_rule(call.arguments)):
        target = rbac.kubectl_target(call.arguments)
        how = f" ({rule.resource})" if "/" in rule.resource else ""
        attempt.rules, attempt.what = [rule], f"{rule.verb} {target}{how}"
    elif call.tool in _GIT and isinstance(refs := call.arguments["refs"], list):
        attempt.rules = [rbac.git_rule("push", str(ref)) for ref in refs]
        attempt.what = f"push {', '.join(map(str, refs))}"
    else:
        attempt.what = shortened(str(call.arguments.get("query", "")), _MOST_CHARACTERS)


def _is_fallback(call: Call, before: Call | None) -> bool:
    """kubectl asks for a session a second time, by POST, when its GET is refused."""
    if before is None or (before.arguments.get("method"), call.arguments.get("method")) != ("GET", "POST"):
        return False
    return before.arguments.get("path") == call.arguments.get("path")


def _claim(waiting: list[Attempt], call: Call) -> list[Attempt]:
    """Takes the attempts that this call answers. It is ledgered after them, and calls may overlap."""
    if call.tool in _GIT:
        mine = [one for one in waiting if one.permission in ("git.push", "git.merge")]
    else:
        rule, target = rbac.kubectl_rule(call.arguments), rbac.kubectl_target(call.arguments)
        denied = [one for one in waiting if one.result == "refused" and call.status >= 400]
        mine = (
            [one for one in waiting if rule in one.rules] or [o for o in denied if o.what == target] or denied
        )
        mine = [one for one in mine if one.permission == call.tool][:1]
    for one in mine:
        waiting.remove(one)
    return mine


def _in_ledger(entries: Sequence[Entry]) -> list[Attempt]:
    effects = {entry.body.effect: entry.body for entry in entries if isinstance(entry.body, Effect)}
    attempts: list[Attempt] = []
    waiting: list[Attempt] = []
    last_write: Call | None = None
    for entry in entries:
        body = entry.body
        if isinstance(body, Intent):
            attempts.append(_made(entry.seq, body, effects.get(body.effect)))
        elif isinstance(body, Denial) and body.action_type:
            attempts.append(_denied(entry.seq, body, body.action_type))
        else:
            if isinstance(body, Call) and (permission := _permission(body)):
                answered = _claim(waiting, body)
                if not answered and 400 <= body.status < 500 and not _is_fallback(body, last_write):
                    answered = [Attempt(entry.seq, permission, "refused", refusal=_complaint(body))]
                    attempts += answered
                for attempt in answered:
                    _add_request(attempt, body)
                last_write = body
            continue
        if attempts[-1].permission in ("kubectl", "git.push", "git.merge"):
            waiting.append(attempts[-1])
    return attempts


def _main_namespace(episode: StoredEpisode) -> str:
    if not episode.tier:
        return PROFILE.name
    try:
        return read_own(episode.folder / files.SCENARIO, Scenario).services[0].namespace
    except files.DamagedRecordError:
        return rbac.MAIN_NAMESPACE


def attempts_of(episode: StoredEpisode) -> list[Attempt]:
    """Where the ledger is lost, the scorecard's list of writes stands in."""
    try:
        entries, _ = files.read_ledger(own_file(episode.folder / files.LEDGER))
    except files.DamagedRecordError:
        entries = []
    found, main = _in_ledger(entries), {rbac.MAIN_NAMESPACE: _main_namespace(episode)}
    for attempt in found:
        attempt.rules = [r._replace(namespace=main.get(r.namespace, r.namespace)) for r in attempt.rules]
    known = {attempt.entry for attempt in found}
    found += [
        Attempt(write.entry, write.permission, "took effect" if write.took_effect else "no effect")
        for write in episode.card.writes
        if write.entry not in known
    ]
    return sorted(found, key=lambda attempt: attempt.entry)
