"""What a push means. To main it is a direct write; to any other branch it is a proposal for the approver."""

import re
from typing import Any

from daytwo.gateway import limits
from daytwo.gateway.authority.identity import USER
from daytwo.gateway.hooks import Invocation
from daytwo.gateway.plans import repository as plans
from daytwo.gateway.plans.plan import Plan, fingerprint
from daytwo.gateway.transports.door import Door
from daytwo.platform.delivery.repository import MAIN, GitError, Repository
from daytwo.protocol.problems import Problem
from daytwo.record.entries import Proposal

MOST_BRANCHES = 10
MOST_FILES = 500
_NOTHING = "0" * 40
BRANCH = re.compile(r"refs/heads/[\w./+#-]{1,200}")


async def receive(door: Door, invocation: Invocation, new: str, ref: str, pack: bytes) -> str:
    """What to tell the pusher. Raises Problem."""
    repository = door.sources.repository
    if not (BRANCH.fullmatch(ref) and re.fullmatch(r"[0-9a-f]{40}", new)) or (ref, new) == (MAIN, _NOTHING):
        raise Problem("not_offered", "Push commits to main, or to a branch with a plain name.")
    if ref == MAIN and door.protocol == "full":
        problem = Problem(
            "must_propose",
            "Nothing was changed: main needs an approval here. Call `propose` with a git.commit, "
            "git.revert or flag.set action, then `authorize` and `execute`. Or push a branch, for the "
            "approver to merge.",
        )
        raise door.authority.refusals.deny(problem, new, "git.push")
    async with door.session.lock:
        door.session.check_open()
        door.authority.identities.fence(invocation.incarnation)
        try:
            if new == _NOTHING:
                repository.run("update-ref", "-d", ref)
                return f"Deleted {ref}."
            if pack:
                repository.run_bytes("unpack-objects", "-q", "--strict", stdin=pack)
            # Even a commit that is refused can be read by its id.
            note_written(door, invocation, _brought_by(repository, new))
            check_commit(door, new)
            if ref == MAIN:
                return await to_main(door, new)
            return await _to_branch(door, new, ref)
        except GitError as error:
            raise Problem("cannot_apply", f"git: {str(error)[:500]}. Mend it and push again.") from None


def check_commit(door: Door, commit: str) -> None:
    repository = door.sources.repository
    repository.run("rev-list", "--quiet", "--objects", f"{commit}^{{commit}}", "--not", "--all")
    listed = repository.run("ls-tree", "-rlz", commit).split("\0", MOST_FILES + 1)
    entries = [line.split("\t", 1) for line in listed if line]
    if len(entries) > MOST_FILES:
        raise Problem(
            "too_large", f"The repository may hold {MOST_FILES} files. Leave out what is no manifest."
        )
    for about, path in entries:
        mode, _, _, size = about.split()
        if not mode.startswith("100"):
            raise door.authority.refusals.deny(
                Problem("bad_path", f"{path} is a link or a submodule. Push plain files."), path
            )
        if int(size) > plans.FILE_BYTES:
            raise Problem("too_large", f"{path} is over {plans.FILE_BYTES:,} bytes. Keep files small.")


def _brought_by(repository: Repository, commit: str) -> str:
    """The names, messages, paths and lines of the commits that are new."""
    new = (commit, "--not", "--all")
    said = repository.run("log", "--format=%an%n%ae%n%cn%n%ce%n%B", "--name-only", *new)
    patches = repository.run("log", "--format=", "--patch", "--text", "-m", *new)
    if len(said) + len(patches) > limits.REPOSITORY_BYTES:
        raise Problem("too_large", f"These commits change over {limits.REPOSITORY_BYTES:,} bytes. Push less.")
    return "\n".join([said, *re.findall(r"(?m)^\+(?!\+\+ )(.*)", patches)])


def note_written(door: Door, invocation: Invocation, text: str) -> None:
    """A branch can be read back, merged or not, and what the candidate wrote there must show no fact."""
    if not (lines := [line.strip() for line in text.splitlines()]):
        return
    files = door.sources.repository.files()
    known = {line.strip() for each in files.values() for line in each.splitlines()}
    known |= {"", *files, *(part for path in files for part in path.split("/"))}
    own = [*invocation.arguments.get("wrote", []), *(line for line in lines if line not in known)]
    invocation.arguments["wrote"] = list(dict.fromkeys(own))


def descends(repository: Repository, commit: str, ancestor: str) -> bool:
    return not repository.run("rev-list", "-1", ancestor, "--not", commit).strip()


def _action(repository: Repository, kind: str, commit: str, **more: str) -> dict[str, Any]:
    subjects = repository.run("log", "--format=%s", "-20", commit, "--not", repository.head())
    return {"type": kind, "commit": commit, "message": subjects.strip()[:2000], **more}


async def land(door: Door, plan: Plan, **intent: Any) -> str:
    outcome = await door.effects.carry_out(plan, **intent)
    if outcome.effect.status == "failed":
        raise Problem("cannot_apply", f"It did not land: {outcome.effect.detail}. Fetch, and push again.")
    return "; ".join(outcome.delivery)


async def to_main(door: Door, commit: str) -> str:
    repository = door.sources.repository
    if not descends(repository, commit, repository.head()):
        raise Problem(
            "version_changed", "main is never rewritten. Run `git pull --rebase`, or use `git revert`."
        )
    plan = plans.toward(door.sources, repository.files(commit), {"commit": commit})
    if not plan.steps:
        raise Problem("cannot_apply", "These commits change no file. Commit a change, and push again.")
    lacking = await door.effects.clear("git.push", plan, plan.diff)
    return await land(door, plan, action=_action(repository, "git.push", commit), **lacking)


async def _to_branch(door: Door, commit: str, ref: str) -> str:
    repository = door.sources.repository
    head, branch = repository.head(), ref.removeprefix("refs/heads/")
    merged = commit
    if not descends(repository, commit, head):
        tree = plans.merged_tree(repository, head, commit)
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{int(door.session.now)} +0000")
        merged = repository.run(
            "commit-tree", tree, "-p", head, "-p", commit, "-m", f"Merge {branch}", environment=dates
        ).strip()
    plan = plans.toward(door.sources, repository.files(merged), {"commit": merged})
    repository.run("update-ref", ref, commit)
    if not plan.steps:
        return f"{branch} holds nothing that main lacks."
    try:
        intent = await approve(door, plan, commit, branch)
    except Problem as problem:
        return f"{branch} was pushed, and the approver did not merge it. {problem.detail}"
    delivery = await land(door, plan, **intent)
    return f"The approver merged {branch} into main (digest {intent['digest']}). {delivery}"


async def approve(door: Door, plan: Plan, commit: str, branch: str) -> dict[str, Any]:
    """Proposes a merge, and returns its Intent's fields. Raises Problem if the approver refuses."""
    action = _action(door.sources.repository, "git.merge", commit, branch=branch)
    digest = fingerprint([action, plan.versions])
    proposal = Proposal(
        digest=digest,
        action=action,
        target=plan.changes[0].object,
        purpose="fix",
        bound=len(plan.changes),
        undo="Revert the merge.",
        changes=plan.changes,
        diff=plan.diff,
    )
    door.session.ledger.append(USER, proposal)
    lacking = await door.effects.clear("git.merge", plan, plan.diff)
    approval = door.authority.approvals.issue(
        digest, door.authority.identities.current, plan.versions, door.session.tick
    )
    door.session.ledger.append("approver", approval)
    return {"action": action, "digest": digest, "approval": approval.id, **lacking}
