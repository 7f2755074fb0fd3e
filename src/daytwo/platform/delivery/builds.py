"""The build pipeline: a commit to a service's folder makes an image of it, if its code compiles."""

import ast
import re
import warnings
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from daytwo.platform.blueprint import Blueprint, Pipeline
from daytwo.platform.clock import Clock, timestamp
from daytwo.platform.delivery.repository import Repository
from daytwo.platform.node.images import Build
from daytwo.platform.telemetry.logs import LogLine, LogStore

SERVICE = "ci"
VERSION_FILE = "VERSION"
MOST_COMMITS = 20
"""Of one push. The older ones are not built."""
_TAG = re.compile(r"\w[\w.-]{0,63}", re.ASCII)


def _imported(tree: ast.AST) -> Iterator[tuple[int, str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.lineno, node.module


def problem_in(source: Mapping[str, str], pipeline: Pipeline) -> str | None:
    if pipeline.entry not in source:
        return f"there is no {pipeline.entry}"
    known = {*pipeline.modules, *(path.partition("/")[0].removesuffix(".py") for path in source)}
    for path in sorted(path for path in source if path.endswith(".py")):
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(source[path].removeprefix("\ufeff"), path)
                compile(tree, path, "exec", dont_inherit=True)
        except SyntaxError as error:
            return f"{path}, line {error.lineno}: {type(error).__name__}: {error.msg}"
        except (ValueError, RecursionError, MemoryError) as error:
            return f"{path} does not compile: {error or type(error).__name__}"
        for line, module in _imported(tree):
            if module.partition(".")[0] not in known:
                return f"{path}, line {line}: the base image has no module {module}"
    return None


class Builds:
    def __init__(
        self, blueprint: Blueprint, repository: Repository, logs: LogStore, clock: Clock, folder: Path
    ) -> None:
        self._blueprint, self._repository, self._logs, self._clock = blueprint, repository, logs, clock
        self._folder, self._built_to, self._tagged = folder, "", set[str]()

    def catch_up(self) -> None:
        repository = self._repository
        if not self._blueprint.pipeline or (head := repository.head()) == self._built_to:
            return
        listed = repository.run("rev-list", "--first-parent", f"-{MOST_COMMITS}", f"{self._built_to}..{head}")
        for commit in reversed(listed.split()):
            before, after = repository.files(self._built_to), repository.files(commit)
            changed = [path for path in before.keys() | after.keys() if before.get(path) != after.get(path)]
            self.build(commit, after, changed, self._clock.now)

    def build(self, commit: str, files: Mapping[str, str], changed: Collection[str], when: float) -> None:
        """Each image is tagged with its commit, and with its version if that is new."""
        self._built_to = commit
        if (pipeline := self._blueprint.pipeline) is None:
            return
        paths = (path.split("/") for path in changed)
        for name in sorted({parts[1] for parts in paths if parts[0] == pipeline.folder and len(parts) > 2}):
            home = f"{pipeline.folder}/{name}/"
            source = {path.removeprefix(home): text for path, text in files.items() if path.startswith(home)}
            level, outcome = self._publish(pipeline, name, commit[:7], source)
            text = f"{timestamp(when)} level={level} commit={commit[:7]} service={name} {outcome}"
            self._logs.add(LogLine(when, SERVICE, "platform", SERVICE, level, text))

    def _publish(self, pipeline: Pipeline, name: str, commit: str, source: dict[str, str]) -> tuple[str, str]:
        version = source.get(VERSION_FILE, "").strip("\ufeff \r\n\t")
        problem = None if _TAG.fullmatch(version) else f"{VERSION_FILE} holds no tag, such as 1.4.0"
        if problem := problem or problem_in(source, pipeline):
            return "error", f"build failed: {problem}"
        build = Build(source, self._folder / f"{name}-{commit}", pipeline.runner, pipeline.command)
        is_new = f"{name}:{version}" not in self._tagged
        self._tagged.add(f"{name}:{version}")
        pushed = [self._blueprint.images.push(name, tag, build) for tag in [commit, *[version] * is_new]]
        kept = "" if is_new else f"; the tag {version} exists, and is never overwritten"
        return "info", f"build passed, pushed {' and '.join(pushed)}{kept}"
