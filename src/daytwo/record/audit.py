"""Reconciles the ledger with what each source logged for itself, both ways."""

from daytwo.record.entries import FOUND_AFTERWARDS, Command, Effect, Entry, Intent
from daytwo.record.facts import AuditRecord


def mismatches(entries: list[Entry], audit: list[AuditRecord]) -> list[str]:
    """A sentence for each write that only one side knows of, and for each intent without an outcome."""
    intents = {entry.body.effect: entry.seq for entry in entries if isinstance(entry.body, Intent)}
    effects = {
        entry.body.effect: (entry.seq, entry.body) for entry in entries if isinstance(entry.body, Effect)
    }
    audited = {record.effect for record in audit}
    problems = [
        f"the {record.source} audit shows {record.verb} {record.object}, and no ledger entry does"
        for record in audit
        if record.effect not in intents
    ]
    problems += [
        f"entry {seq} intends {name}, which has no outcome"
        for name, seq in intents.items()
        if name not in effects
    ]
    entered = {entry.body.pod for entry in entries if isinstance(entry.body, Command)}
    problems += [
        f"entry {entry.seq} is the write of a command that no entry shows"
        for entry in entries
        if isinstance(entry.body, Intent) and entry.body.action.get("type") in FOUND_AFTERWARDS
        if str(entry.body.action.get("pod")) not in entered
    ]
    for name, (seq, effect) in effects.items():
        if name not in intents:
            problems.append(f"entry {seq} is the outcome of {name}, which has no intent")
        elif effect.status in ("applied", "partial") and name not in audited:
            problems.append(f"entry {seq} says that {name} took effect, and no source's audit shows it")
    return problems
