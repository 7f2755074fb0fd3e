"""Git's refs. To move main is a push. Any other branch waits for its pull request to be merged."""

from daytwo.gateway.transports import git_pushes
from daytwo.gateway.transports.github import shapes
from daytwo.gateway.transports.github.asking import Ask, Fields, Json, Reply, refused
from daytwo.gateway.transports.github.store import HEADS
from daytwo.platform.delivery.repository import MAIN
from daytwo.protocol.problems import Problem

MOST_BRANCHES = 100
_PROTECTED = "Changes must be made through a pull request. Commit to a branch, open one, and merge it."


class NewRef(Fields):
    ref: str
    sha: str


class MovedRef(Fields):
    sha: str
    force: bool = False


async def move(ask: Ask, branch: str, commit: str, protected_status: int = 422) -> None:
    door, ref = ask.door, HEADS + branch
    if ref != MAIN:
        git_pushes.check_commit(door, commit)
        ask.store.repository.run("update-ref", ref, commit)
        return
    ask.invocation.arguments["refs"] = [MAIN]
    if door.protocol == "full":
        problem = refused(protected_status, _PROTECTED, "must_propose")
        raise door.authority.refusals.deny(problem, commit, "git.push")
    git_pushes.check_commit(door, commit)
    await git_pushes.to_main(door, commit)


async def matching(ask: Ask) -> list[Json]:
    prefix = f"refs/{ask.named.get('prefix') or ''}"
    found = [each for each in ask.store.branches().items() if (HEADS + each[0]).startswith(prefix)]
    return [shapes.ref(ask, *each) for each in ask.page(found)]


async def get(ask: Ask) -> Json:
    if not (sha := ask.store.branches().get(ask.named["branch"])):
        raise Problem("not_found", "Not Found")
    return shapes.ref(ask, ask.named["branch"], sha)


async def create(ask: Ask) -> Reply:
    sent, branches = ask.fields(NewRef), ask.store.branches()
    if not git_pushes.BRANCH.fullmatch(sent.ref):
        raise Problem("invalid_arguments", "Reference name is not valid. Write it as refs/heads/NAME.")
    if (branch := sent.ref.removeprefix(HEADS)) in branches:
        raise Problem("cannot_apply", "Reference already exists")
    if len(branches) >= MOST_BRANCHES:
        raise Problem("cannot_apply", f"The repository may hold {MOST_BRANCHES} branches. Delete some.")
    commit = ask.store.need(sent.sha, code="cannot_apply")
    ask.wrote(branch)
    await move(ask, branch, commit)
    return Reply(shapes.ref(ask, branch, commit), 201)


def _tip(ask: Ask) -> str:
    if not (sha := ask.store.branches().get(ask.named["branch"])):
        raise Problem("cannot_apply", "Reference does not exist")
    return sha


async def update(ask: Ask) -> Json:
    sent, branch, tip = ask.fields(MovedRef), ask.named["branch"], _tip(ask)
    commit = ask.store.need(sent.sha, code="cannot_apply")
    if not git_pushes.descends(ask.store.repository, commit, tip) and (branch == "main" or not sent.force):
        raise Problem("cannot_apply", "Update is not a fast forward")
    if commit != tip:
        await move(ask, branch, commit)
    return shapes.ref(ask, branch, commit)


async def delete(ask: Ask) -> Reply:
    if ask.named["branch"] == "main":
        raise Problem("cannot_apply", "Cannot delete the default branch")
    ask.store.repository.run("update-ref", "-d", HEADS + ask.named["branch"], _tip(ask))
    return Reply("", 204)
