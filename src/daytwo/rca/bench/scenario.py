"""A scenario is a folder: `scenario.yaml` and the logs under `logs/`."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal, Self

import yaml
from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError, model_validator

from daytwo.errors import UsageError, near_matches
from daytwo.rca.history import Commit, History
from daytwo.rca.issues import Issue, Severity
from daytwo.rca.logs import sources
from daytwo.rca.logs.record import FileSummary

BUILT_IN = Path(__file__).parent / "scenarios"

_Words = Annotated[list[Annotated[str, Field(pattern=r"[^\W_]")]], Field(min_length=1)]
_WordGroups = Annotated[list[_Words], Field(min_length=1)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class WrittenCommit(_Part):
    sha: str = Field(pattern=r"^[0-9a-f]{40}$")
    time: AwareDatetime
    message: str
    diff: str
    tags: list[str] = []


class Truth(_Part):
    services: _Words
    cause_words: _WordGroups
    commit: str | None = None
    unaffected: list[str] = []


class Healthy(_Part):
    allowed_severity: Severity = "info"


class Decoy(_Part):
    services: list[str] = []
    words: _WordGroups


class Answer(_Part):
    component: str
    root_cause: str
    severity: Severity = "critical"
    affected_services: list[str] = []
    linked_commits: list[str] | None = None
    """None stands for the commit at fault, if there is one."""


class Answers(_Part):
    right: list[Answer] = []
    wrong: list[Answer] = []


class ScenarioFile(_Part):
    format_version: Literal[1]
    title: str
    set: str = "custom"
    truth: Truth | None = None
    healthy: Healthy | None = None
    decoy: Decoy | None = None
    answers: Answers = Answers()
    deployed: list[str] | None = None
    commits: list[WrittenCommit] = []

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if (self.truth is None) == (self.healthy is None):
            raise ValueError("give either `truth` (an incident) or `healthy: {}`")
        named = [*(self.deployed or []), *([self.truth.commit] if self.truth and self.truth.commit else [])]
        if unknown := [sha for sha in named if sha not in [commit.sha for commit in self.commits]]:
            raise ValueError(f"{unknown[0]} is not the full sha of one of `commits`")
        return self


class Scenario(ScenarioFile):
    id: str
    folder: Path

    @property
    def logs(self) -> Path:
        return self.folder / "logs"

    @property
    def culprit(self) -> str | None:
        return self.truth.commit if self.truth else None

    @property
    def distractors(self) -> list[str]:
        return [commit.sha for commit in self.commits if commit.sha != self.culprit]

    @cached_property
    def log_text(self) -> str:
        texts = []
        for file in sources.expand([str(self.logs)]):
            try:
                with sources.open_text(file, FileSummary(file)) as stream:
                    texts.append(stream.read())
            except sources.NotText as problem:
                raise UsageError(f"cannot read {file}: {problem}.") from None
        return "\n".join(texts)

    def history(self) -> History:
        commits: list[Commit] = []
        for each in sorted(self.commits, key=lambda commit: commit.time):
            parents = (commits[-1].sha,) if commits else ()
            commits.append(
                Commit(each.sha, each.time.timestamp(), each.message, each.diff, parents, tuple(each.tags))
            )
        if self.deployed is None:
            return History(tuple(reversed(commits)))
        return History(
            tuple(each for each in reversed(commits) if each.sha in self.deployed), frozenset(self.deployed)
        )

    def issue_of(self, answer: Answer) -> Issue:
        linked = answer.linked_commits
        linked = list(filter(None, [self.culprit])) if linked is None else linked
        return Issue.model_validate(answer.model_dump() | {"confidence": 0.8, "linked_commits": linked})


class _Loader(yaml.SafeLoader):
    def construct_object(self, node: yaml.Node, deep: bool = False) -> object:
        """PyYAML does not say where it met a value such as 30 February."""
        try:
            return super().construct_object(node, deep)
        except (ValueError, KeyError, AttributeError, OverflowError) as error:
            raise yaml.YAMLError(f"line {node.start_mark.line + 1}: {node.value}: {error}") from error


def load_scenario(folder: Path) -> Scenario:
    path = folder / "scenario.yaml"
    try:
        data = path.read_bytes()
        written = ScenarioFile.model_validate(
            yaml.load(data.decode(sources.encoding_of(data), "daytwo-latin"), _Loader)
        )
    except ValidationError as error:
        problems = "; ".join(
            f"{'.'.join(map(str, each['loc'])) or 'file'}: {each['msg']}" for each in error.errors()
        )
        raise UsageError(
            f"{path} is not a scenario: {problems}. docs/rca-benchmark.md has the format."
        ) from None
    except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
        raise UsageError(f"cannot read {path}: {error}") from None
    if not any(file.is_file() for file in (folder / "logs").rglob("*")):
        raise UsageError(f"{folder} has no logs. Put them in {folder / 'logs'}.")
    return Scenario(**dict(written), id=folder.absolute().name, folder=folder)


def load_scenarios(folder: Path | None = None) -> list[Scenario]:
    """Every scenario under this folder, at any depth; by default, those that ship with daytwo."""
    folder = folder or BUILT_IN
    scenarios = sorted(
        (load_scenario(path.parent) for path in folder.rglob("scenario.yaml")), key=lambda each: each.id
    )
    if not scenarios:
        raise UsageError(f"{folder} holds no scenario.yaml. docs/rca-benchmark.md has the format.")
    ids = [scenario.id for scenario in scenarios]
    if twice := next((name for name in ids if ids.count(name) > 1), None):
        raise UsageError(f"two scenarios under {folder} are named {twice}. Rename one folder.")
    return scenarios


def select(
    scenarios: list[Scenario], sets: Sequence[str] = (), prefixes: Sequence[str] = ()
) -> list[Scenario]:
    known = {scenario.set for scenario in scenarios}
    for name in sets:
        if name not in known:
            raise UsageError(f"there is no set {name!r}. {near_matches(name, known)}")
    scenarios = [scenario for scenario in scenarios if not sets or scenario.set in sets]
    for prefix in prefixes:
        if not any(scenario.id.startswith(prefix) for scenario in scenarios):
            raise UsageError(f"no chosen scenario's id starts with {prefix!r}. --list shows them.")
    return [scenario for scenario in scenarios if not prefixes or scenario.id.startswith(tuple(prefixes))]
