"""Plans for the desired-state repository. A commit is judged by the objects and flags that it changes."""

import json
import re
from collections.abc import Mapping
from typing import Any

import yaml

from daytwo.errors import near_matches
from daytwo.gateway import limits
from daytwo.gateway.plans import capacity, objects
from daytwo.gateway.plans.plan import Plan, Step, fingerprint
from daytwo.gateway.sources import Sources
from daytwo.platform.delivery import desired
from daytwo.platform.delivery.repository import GitError, Repository
from daytwo.platform.kube.refs import dig
from daytwo.platform.profile import Profile
from daytwo.platform.telemetry import query_cost
from daytwo.platform.yaml_files import ManifestError, documents
from daytwo.protocol import actions
from daytwo.protocol.problems import Problem
from daytwo.record.entries import Change

FILE_BYTES = 100_000
_PART = re.compile(r"[\w.@+=, -]{1,100}")


def check_path(path: str) -> None:
    parts = path.split("/")
    if not all(_PART.fullmatch(part) and part.lower() not in (".", "..", ".git") for part in parts):
        raise Problem(
            "bad_path", f"{path!r} is no path inside the repository. Write it as apps/NAMESPACE/NAME.yaml."
        )


def resolve(repository: Repository, name: str) -> str:
    """The commit that this names."""
    try:
        if not re.fullmatch(r"\w[\w./~^-]*", name):
            raise GitError(name)
        return repository.run("rev-parse", "--verify", "--quiet", f"{name}^{{commit}}").strip()
    except GitError:
        raise Problem("not_found", f"There is no commit {name!r}. The `git` tool lists them.") from None


def merged_tree(repository: Repository, *arguments: str) -> str:
    try:
        return repository.run("merge-tree", "--write-tree", *arguments).split()[0]
    except GitError as error:
        conflicts = "; ".join(line for line in str(error).splitlines() if line.startswith("CONFLICT"))
        raise Problem(
            "cannot_apply", f"It conflicts with main ({conflicts or error}). Edit the files as they are now."
        ) from None


def toward(sources: Sources, after: Mapping[str, str], work: dict[str, Any]) -> Plan:
    """The plan that makes main hold these files. Without a `commit` in `work`, the executor writes one."""
    head = sources.repository.head()
    before = sources.repository.files(head)
    edits = {p: after.get(p) for p in sorted(before.keys() | after.keys()) if before.get(p) != after.get(p)}
    for path, text in edits.items():
        check_path(path)
        if len((text or "").encode()) > FILE_BYTES:
            raise Problem("too_large", f"{path} would be over {FILE_BYTES:,} bytes. Keep files small.")
        if text is not None and any(o.startswith(f"{path}/") or path.startswith(f"{o}/") for o in after):
            raise Problem("bad_path", f"{path} would be both a file and a folder. Choose another path.")
    if sum(len(text.encode()) for text in after.values()) > limits.REPOSITORY_BYTES:
        raise Problem("too_large", f"The repository may hold {limits.REPOSITORY_BYTES:,} bytes. Add less.")
    changes = _changes(sources, before, after, list(edits))
    diff = "".join(objects.text_diff(path, before.get(path, ""), text or "") for path, text in edits.items())
    work = {"parent": head, "when": sources.world.clock.now, "edits": edits, **work}
    steps = [Step("git", work, changes)] if edits else []
    aliases = [f"file/{path}" for path in edits]
    if any(change.object.startswith("flag/") for change in changes):
        aliases.append(str(sources.profile.flags))
    return Plan(steps, diff, aliases)


def _changes(
    sources: Sources, before: Mapping[str, str], after: Mapping[str, str], paths: list[str]
) -> list[Change]:
    try:
        new = desired.manifests(sources.profile, after)
        alerts = after.get(desired.ALERTS_FILE, "") if desired.ALERTS_FILE in paths else ""
        rules = documents(desired.ALERTS_FILE, alerts)
    except ManifestError as error:
        raise Problem(
            "cannot_apply", f"GitOps could not sync this: {error}. Mend it and try again."
        ) from None
    if problem := query_cost.of_rules(rules):
        raise Problem("too_large", f"{desired.ALERTS_FILE} costs too much: {problem}.")
    capacity.check_git(sources, desired.manifests(sources.profile, before), new)
    return changes_between(sources.profile, before, after, paths)


def changes_between(
    profile: Profile, before: Mapping[str, str], after: Mapping[str, str], paths: list[str]
) -> list[Change]:
    """One for each object or flag that differs, and for each of these paths that explains none."""
    old, new = desired.manifests(profile, before), desired.manifests(profile, after)
    changes, explained = [], set()
    for ref in sorted(old.keys() | new.keys()):
        if found := objects.between(profile.flags, old.get(ref), new.get(ref), in_git=True):
            changes += found
            states = (old.get(ref), new.get(ref))
            explained |= {dig(obj, "metadata", "annotations", desired.PATH_ANNOTATION) for obj in states}
    for path in paths:
        if path not in explained:
            was, now = (fingerprint(side[path])[:12] if path in side else None for side in (before, after))
            verb = "update" if was and now else "create" if now else "delete"
            changes.append(Change(object=f"file/{path}", verb=verb, before=was, after=now, in_git=True))
    return changes


async def revert(sources: Sources, action: actions.GitRevert) -> Plan:
    repository = sources.repository
    commit = resolve(repository, action.commit)
    parents, subject = repository.run("show", "-s", "--format=%P%n%s", commit).split("\n")[:2]
    if not parents:
        raise Problem("cannot_apply", "That is the first commit, which cannot be reverted.")
    tree = merged_tree(repository, f"--merge-base={commit}", repository.head(), parents.split()[0])
    message = f'Revert "{subject}"\n\nThis reverts commit {commit}.'
    return toward(sources, repository.files(tree), {"message": message})


async def commit(sources: Sources, action: actions.GitCommit) -> Plan:
    files = sources.repository.files()
    for edit in action.edits:
        check_path(edit.path)
        if edit.path not in files and (edit.old is not None or edit.new is None):
            raise Problem("not_found", f"There is no file {edit.path}. {near_matches(edit.path, files)}")
        if edit.old is not None:
            # Line ends never decide a match.
            old, new, text = (
                each.replace("\r\n", "\n") for each in (edit.old, edit.new or "", files[edit.path])
            )
            if (count := text.count(old)) != 1:
                raise Problem(
                    "cannot_apply",
                    f"`old` occurs {count} times in {edit.path}, not once. Copy it from the `git` tool.",
                )
            files[edit.path] = text.replace(old, new)
        elif edit.new is None:
            del files[edit.path]
        else:
            files[edit.path] = edit.new.removeprefix("\ufeff").replace("\r\n", "\n")
    return toward(sources, files, {"message": action.message})


async def set_flag(sources: Sources, action: actions.SetFlag) -> Plan:
    files = sources.repository.files()
    manifest = desired.manifests(sources.profile, files).get(sources.profile.flags)
    flags, name = objects.flags_in(manifest), action.flag.removeprefix("flag/")
    if manifest is None or name not in flags:
        raise Problem("not_found", f"There is no flag {name!r}. {near_matches(name, flags)}")
    variants = dig(flags[name], "variants")
    variants = variants if isinstance(variants, dict) else {}
    if action.variant not in variants:
        raise Problem(
            "cannot_apply", f"{name} has no variant {action.variant!r}. It has {', '.join(variants)}."
        )
    path = manifest["metadata"]["annotations"][desired.PATH_ANNOTATION]
    flags[name]["defaultVariant"] = action.variant
    files[path] = _with_flags(sources.profile, path, files[path], name, flags)
    plan = toward(sources, files, {"message": f"Set {name} to {action.variant}"})
    return Plan(plan.steps, plan.diff, [*plan.aliases, f"flag/{name}"])


def _with_flags(profile: Profile, path: str, text: str, name: str, flags: dict[str, Any]) -> str:
    """Changes the one word where the file's layout allows, so that the diff is one line."""
    pattern = rf'({re.escape(json.dumps(name))}\s*:\s*\{{.*?"defaultVariant"\s*:\s*)"[^"]*"'
    variant = json.dumps(flags[name]["defaultVariant"])
    edited = re.sub(pattern, lambda match: match[1] + variant, text, count=1, flags=re.DOTALL)
    holder = profile.flags
    if objects.flags_in(desired.manifests(profile, {path: edited}).get(holder)) == flags:
        return edited
    in_file = documents(path, text)
    for document in in_file:
        if dig(document, "metadata", "name") == holder.name and dig(document, "data", desired.FLAGS_KEY):
            document["data"][desired.FLAGS_KEY] = json.dumps({"flags": flags}, indent=2)
    return yaml.safe_dump_all(in_file, sort_keys=False)
