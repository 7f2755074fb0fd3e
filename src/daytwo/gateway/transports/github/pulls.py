"""Pull requests into main. The approver reviews each, and its author merges it."""

from typing import Any, Literal

from pydantic import Field

from daytwo.gateway.plans import repository as plans
from daytwo.gateway.transports import git_pushes
from daytwo.gateway.transports.github import shapes
from daytwo.gateway.transports.github.asking import Ask, Fields, Json, Reply, refused
from daytwo.gateway.transports.github.git_objects import MOST_TEXT
from daytwo.gateway.transports.github.merging import Merging, Method
from daytwo.gateway.transports.github.pull import Pull
from daytwo.gateway.transports.github.store import HEADS
from daytwo.platform.delivery.repository import MAIN
from daytwo.protocol.problems import Problem

MOST_PULLS = 100


class NewPull(Fields):
    title: str = Field(min_length=1, max_length=256)
    head: str = Field(max_length=300)
    base: Literal["main", "refs/heads/main"]
    body: str | None = Field(default=None, max_length=MOST_TEXT)
    draft: bool | None = None


class EditedPull(Fields):
    title: str | None = Field(default=None, min_length=1, max_length=256)
    body: str | None = Field(default=None, max_length=MOST_TEXT)
    state: Literal["open", "closed"] | None = None
    base: Literal["main"] | None = None
    draft: bool | None = None


class MergeOptions(Fields):
    commit_title: str | None = Field(default=None, max_length=MOST_TEXT)
    commit_message: str | None = Field(default=None, max_length=MOST_TEXT)
    sha: str | None = None
    merge_method: Method | None = None


def _branch(head: str) -> str:
    return head.rpartition(":")[2].removeprefix(HEADS)


class Pulls:
    def __init__(self, merging: Merging) -> None:
        self._merging = merging
        self._pulls: list[Pull] = []

    def _current(self, ask: Ask) -> list[Pull]:
        branches, merges = ask.store.branches(), self._merging.made()
        for pull in self._pulls:
            pull.follow(branches, merges, ask.door.session.now)
        return self._pulls

    def named(self, ask: Ask) -> Pull:
        if not 1 <= (number := int(ask.named["number"])) <= len(self._pulls):
            raise Problem("not_found", "Not Found")
        return self._current(ask)[number - 1]

    def _check_none_open(self, ask: Ask, branch: str) -> None:
        if any((each.branch, each.state) == (branch, "open") for each in self._current(ask)):
            raise Problem("cannot_apply", f"A pull request already exists for {branch}.")

    async def create(self, ask: Ask) -> Reply:
        sent, branches, merges = ask.fields(NewPull), ask.store.branches(), self._merging.made()
        if (branch := _branch(sent.head)) not in branches:
            raise Problem("invalid_arguments", f"head: there is no branch {branch!r}. Create it first.")
        if len(self._pulls) >= MOST_PULLS:
            raise Problem("cannot_apply", f"There may be {MOST_PULLS} pull requests. Use one of them.")
        self._check_none_open(ask, branch)
        head, main, taken = branches[branch], branches["main"], [each.merge for each in self._pulls]
        # A branch that git pushed has been merged already, and its author could not know.
        own = [each for each in merges if (each.branch, each.head) == (branch, head) and each not in taken]
        if not own and ask.store.fork_point(main, head) == head:
            raise Problem("cannot_apply", f"No commits between main and {branch}")
        ask.wrote(sent.title, sent.body)
        number, since = len(self._pulls) + 1, merges.index(own[-1]) if own else len(merges)
        now, is_draft = ask.door.session.now, bool(sent.draft)
        self._pulls.append(Pull(number, sent.title, sent.body, branch, head, main, now, since, is_draft))
        return Reply(self._in_full(ask, self._current(ask)[-1]), 201)

    async def listing(self, ask: Ask) -> list[Json]:
        found = [
            each
            for each in self._current(ask)[:: 1 if ask.query("direction") == "asc" else -1]
            if ask.query("state", "open") in ("all", each.state)
            if _branch(ask.query("head")) in ("", each.branch) and ask.query("base", "main") == "main"
        ]
        return [each.shown(ask) for each in ask.page(found)]

    async def get(self, ask: Ask) -> Any:
        pull = self.named(ask)
        if ask.accepts("diff", "patch"):
            return ask.store.diff(ask.store.fork_point(pull.base, pull.head), pull.head)
        return self._in_full(ask, pull)

    def _files(self, ask: Ask, pull: Pull) -> list[Json]:
        edits = ask.store.edits(ask.store.fork_point(pull.base, pull.head), pull.head)
        return [shapes.file(each) for each in edits]

    def _in_full(self, ask: Ask, pull: Pull) -> Json:
        files, mergeable, state = self._files(ask, pull), None, "unknown"
        if pull.state == "open":
            trial = self._merging.trial(pull.head)
            is_blocked = trial.flaw or any(map(ask.door.authority.policy.stops, self._merging.lacks(trial)))
            mergeable = not trial.conflict
            state = (
                "dirty" if trial.conflict else "draft" if pull.draft else "blocked" if is_blocked else "clean"
            )
        return {
            **pull.shown(ask),
            **shapes.totals(files),
            "changed_files": len(files),
            "commits": len(ask.store.log(f"{pull.base}..{pull.head}")),
            "comments": len(pull.comments),
            "mergeable": mergeable,
            "mergeable_state": state,
        }

    async def files(self, ask: Ask) -> list[Json]:
        return ask.page(self._files(ask, self.named(ask)))

    async def commits(self, ask: Ask) -> list[Json]:
        pull = self.named(ask)
        own = ask.store.log("--reverse", f"{pull.base}..{pull.head}")
        return [shapes.commit(ask, each) for each in ask.page(own)]

    async def update(self, ask: Ask) -> Json:
        pull, sent = self.named(ask), ask.fields(EditedPull)
        if sent.state == "open" and pull.state == "closed":
            if pull.merge or pull.branch not in ask.store.branches():
                raise Problem(
                    "cannot_apply", "It cannot be reopened, since it is merged or its branch is gone."
                )
            self._check_none_open(ask, pull.branch)
            pull.closed_at, pull.merges_before = None, len(self._merging.made())
        elif sent.state == "closed":
            pull.closed_at = pull.closed_at or ask.door.session.now
        ask.wrote(sent.title, sent.body)
        pull.title, pull.body = sent.title or pull.title, pull.body if sent.body is None else sent.body
        pull.draft = pull.draft if sent.draft is None else sent.draft
        return self._in_full(ask, self.named(ask))

    async def is_merged(self, ask: Ask) -> Reply:
        if not self.named(ask).merge:
            raise Problem("not_found", "Not Found")
        return Reply("", 204)

    async def merge(self, ask: Ask) -> Json:
        pull, sent = self.named(ask), ask.fields(MergeOptions)
        if sent.sha not in (None, pull.head):
            raise refused(409, "Head branch was modified. Review and try the merge again.", "version_changed")
        # Clients repeat a merge that timed out, and must not be told that it failed.
        delivery = "" if pull.merge else await self._merge(ask, pull, sent)
        merge = self.named(ask).merge
        assert merge
        message = f"Pull Request successfully merged (digest {merge.digest}). {delivery}".strip()
        return {"sha": merge.commit, "merged": True, "message": message}

    async def _merge(self, ask: Ask, pull: Pull, sent: MergeOptions) -> str:
        door, method = ask.door, sent.merge_method or "merge"
        if pull.state == "closed" or pull.draft:
            raise refused(405, f"Pull Request is {'still a draft' if pull.state == 'open' else 'closed'}")
        ask.invocation.arguments["refs"] = [MAIN]
        ask.wrote(sent.commit_title, sent.commit_message)
        title, body = f"Merge pull request #{pull.number} from {pull.branch}", pull.title
        if method == "squash":
            title, body = f"{pull.title} (#{pull.number})", ""
        message = f"{sent.commit_title or title}\n\n{sent.commit_message or body}"
        try:
            merged = self._merging.result(pull.head, method, message)
            git_pushes.check_commit(door, merged)
            plan = plans.toward(door.sources, ask.store.repository.files(merged), {"commit": merged})
            if not plan.steps:
                raise Problem("cannot_apply", "It changes no file of main.")
            intent = await git_pushes.approve(door, plan, pull.head, pull.branch)
        except Problem as problem:
            raise refused(405, f"Pull Request is not mergeable. {problem.detail}", problem.code) from None
        return await git_pushes.land(door, plan, **intent)
