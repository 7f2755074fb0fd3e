"""What a merge into main would do, and the merges that have been made."""

import functools
from dataclasses import dataclass
from typing import Literal

from daytwo.gateway.authority.policy import Lack
from daytwo.gateway.plans import repository as plans
from daytwo.gateway.plans.plan import Plan
from daytwo.gateway.transports.door import Door
from daytwo.gateway.transports.git_pushes import descends
from daytwo.gateway.transports.github.store import Store
from daytwo.protocol.problems import Problem

Method = Literal["merge", "squash", "rebase"]
MOST_REBASED = 100


@dataclass(frozen=True)
class Trial:
    plan: Plan | None
    conflict: str = ""
    flaw: str = ""
    """Why main could not take it, though git could merge it."""


@dataclass(frozen=True)
class Merge:
    branch: str
    head: str
    base: str
    commit: str
    when: float
    digest: str


class Merging:
    def __init__(self, door: Door, store: Store) -> None:
        self._door, self._store, self._repository = door, store, store.repository
        self._tried = functools.lru_cache(maxsize=64)(self._try)

    def made(self) -> list[Merge]:
        """Read from the effects, so that a pushed branch counts, and a merge whose reply was lost."""
        merges = []
        for outcome in self._door.effects.outcomes:
            intent, steps = outcome.write.intent, outcome.write.plan.steps
            if intent.action.get("type") == "git.merge" and outcome.effect.status == "applied":
                branch, head, work = intent.action["branch"], intent.action["commit"], steps[0].work
                merges.append(
                    Merge(branch, head, work["parent"], work["commit"], work["when"], str(intent.digest))
                )
        return merges

    def trial(self, commit: str) -> Trial:
        return self._tried(self._repository.head(), commit)

    def _try(self, main: str, commit: str) -> Trial:
        try:
            tree = plans.merged_tree(self._repository, main, commit)
        except Problem as problem:
            return Trial(None, conflict=problem.detail)
        try:
            return Trial(plans.toward(self._door.sources, self._repository.files(tree), {}))
        except Problem as problem:
            return Trial(None, flaw=problem.detail)

    def lacks(self, trial: Trial) -> list[Lack]:
        changes = trial.plan.changes if trial.plan else []
        return self._door.authority.policy.lacks("git.merge", changes, self._door.session.tick)

    def result(self, commit: str, method: Method, message: str) -> str:
        """The commit that main is to move to."""
        main, repository = self._repository.head(), self._repository
        if method != "rebase":
            parents = [main, commit] if method == "merge" else [main]
            return self._store.add_commit(plans.merged_tree(repository, main, commit), parents, message)
        if descends(repository, commit, main):
            return commit
        own = self._store.log("--reverse", "--topo-order", f"{main}..{commit}")
        if len(own) > MOST_REBASED or any(len(each.parents) != 1 for each in own):
            raise Problem("cannot_apply", "This branch can't be rebased. Merge or squash it.")
        for each in own:
            tree = plans.merged_tree(repository, f"--merge-base={each.parents[0]}", main, each.sha)
            main = self._store.add_commit(tree, [main], each.message)
        return main
