"""What a user asks a run to be, checked and turned into a plan."""

import dataclasses
import hashlib
import math
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from daytwo import __version__
from daytwo.errors import UsageError
from daytwo.incidents.generator.ids import is_generated
from daytwo.record.header import Protocol, RunHeader
from daytwo.runner.concealment import concealed_command, is_secret_name, without_credentials
from daytwo.runner.planning.fit import check_fit
from daytwo.runner.planning.generated import Draw
from daytwo.runner.planning.jobs import DEFAULT_TIMEOUT_S, Candidate, Job, plan_jobs
from daytwo.runner.planning.search import search_for, with_defaults
from daytwo.runner.planning.selection import asks_for_generated, select
from daytwo.runner.sandbox.egress import parse_place

MOST_EPISODES = 1_000_000


@dataclass(frozen=True)
class RunRequest:
    """All that defines the work. A field that is None or empty was not given."""

    candidate: str | None = None
    command: Sequence[str] = ()
    model: str | None = None
    only: Sequence[str] = ()
    sets: Sequence[str] = ()
    faults: Sequence[str] = ()
    protocol: Protocol | None = None
    write_back: bool = False
    seed: int | None = None
    repeat: int | None = None
    timeout_s: float | None = None
    budget_usd: float | None = None
    env: Sequence[str] = ()
    mounts: Sequence[str] = ()
    allow: Sequence[str] = ()
    no_sandbox: bool = False
    tier: str | None = None
    count: int | None = None
    split: str | None = None
    oracle: bool | None = None
    """Whether it plays each generated episode too. By default it does, unless the candidate is scripted."""
    level: int | None = None
    find_level: bool = False
    max_level: int | None = None

    def stored(self) -> dict[str, object]:
        """As run.json keeps it: the names of variables without their values, and no credential."""
        return dataclasses.asdict(self) | {
            "command": concealed_command(self.command),
            "model": self.model and without_credentials(self.model),
            "env": sorted(assignment.partition("=")[0] for assignment in self.env),
            "mounts": [str(Path(mount).expanduser().absolute()) for mount in self.mounts],
            **{name: list(getattr(self, name)) for name in ("only", "sets", "faults", "allow")},
        }


@dataclass(frozen=True)
class Plan:
    request: RunRequest
    header: RunHeader
    jobs: list[Job]
    left_out: dict[str, str]

    def job_for(self, name: str) -> Job:
        """In a search, whose one planned job stands for all that it will choose."""
        like, timeout_s = self.jobs[0], self.request.timeout_s or DEFAULT_TIMEOUT_S
        return plan_jobs([name], like.candidate, self.header.seed, 1, timeout_s, like.beside_oracle)[0]


def as_list(names: str | Iterable[str]) -> list[str]:
    """A caller may give one name for many."""
    return [names] if isinstance(names, str) else list(names)


def _check_numbers(request: RunRequest) -> None:
    if request.repeat is not None and request.repeat < 1:
        raise UsageError("--repeat must be 1 or more.")
    if request.timeout_s is not None and not 0 < request.timeout_s < math.inf:
        raise UsageError("--timeout must be a number of seconds above 0.")
    if request.budget_usd is not None and not 0 <= request.budget_usd < math.inf:
        raise UsageError("--budget-usd must be 0 or more.")


def _variables(assignments: Sequence[str]) -> dict[str, str]:
    variables = {}
    for assignment in assignments:
        name, given, value = assignment.partition("=")
        if not re.fullmatch(r"[A-Za-z_]\w*", name):
            raise UsageError(f"--env takes NAME or NAME=VALUE, and {name!r} is no variable's name.")
        if not given and name not in os.environ:
            raise UsageError(f"--env {name}: it is not set here. Export it, or write --env {name}=VALUE.")
        variables[name] = value if given else os.environ[name]
    return variables


def _candidate_name(request: RunRequest) -> str | None:
    """None for the user's own command."""
    if request.candidate or request.command:
        return request.candidate
    return "oracle" if asks_for_generated(request.sets, request.only) else "reference"


def _candidate(request: RunRequest) -> Candidate:
    candidate = Candidate.of(_candidate_name(request), request.command, request.model)
    mounts = tuple(Path(mount).expanduser().absolute() for mount in request.mounts)
    for mount in mounts:
        if not mount.exists() or mount.resolve() == Path("/"):
            raise UsageError(f"--mount {mount}: give a file or folder that exists, and not the root.")
    for place in request.allow:
        parse_place(place)
    environment = candidate.environment | _variables(request.env)
    return dataclasses.replace(
        candidate, environment=environment, mounts=mounts, allowed=tuple(request.allow)
    )


def _fingerprint(candidate: Candidate) -> str:
    """Changes with the candidate's variables, its program, and the files on its command line."""
    settings = sorted(item for item in candidate.environment.items() if not is_secret_name(item[0]))
    digest = hashlib.sha256(repr(settings).encode())
    programs = [shutil.which(name) for name in (*candidate.command[:1], candidate.program) if name]
    for name in (*programs, *candidate.command[1:]):
        if name and os.path.isfile(name) and os.access(name, os.R_OK):
            with open(name, "rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def _wants_oracle(request: RunRequest, candidate: Candidate, episodes: Sequence[str]) -> bool:
    can_play = any(map(is_generated, episodes))
    if request.oracle and not can_play:
        raise UsageError("the oracle plays only generated episodes. Add --set generated, or drop --oracle.")
    return can_play and not candidate.is_scripted if request.oracle is None else request.oracle


def make_plan(request: RunRequest, attendee: Candidate | None = None) -> Plan:
    """`attendee` stands for a candidate that daytwo does not start."""
    _check_numbers(request)
    request = with_defaults(request)
    candidate = (attendee or _candidate(request)).under(request.protocol, request.write_back)
    seed = secrets.randbits(48) if request.seed is None else request.seed
    draw = Draw(request.tier, request.count, request.split, seed, request.level).settled(request.sets)
    search = search_for(draw, request.max_level) if request.find_level else None
    drawn = dataclasses.replace(draw, count=1) if search else draw
    selection = select(request.sets, request.only, request.faults, candidate.protocol, drawn)
    if not attendee and (name := _candidate_name(request)):
        check_fit(name, selection.ids, is_search=bool(search))
    repeat, timeout_s = request.repeat or 1, request.timeout_s or DEFAULT_TIMEOUT_S
    if repeat * len(selection.ids) > MOST_EPISODES:
        raise UsageError(f"a run holds at most {MOST_EPISODES:,} episodes. Lower --repeat.")
    oracle = _wants_oracle(request, candidate, selection.ids)
    settled = dataclasses.replace(
        request,
        protocol=candidate.protocol,
        repeat=repeat,
        timeout_s=timeout_s,
        oracle=oracle,
        **dataclasses.asdict(draw),
    )
    header = RunHeader(
        started=time.time(),
        daytwo_version=__version__,
        candidate=candidate.name,
        model=candidate.model and without_credentials(candidate.model),
        protocol=candidate.protocol,
        write_back=candidate.write_back,
        seed=seed,
        repeat=repeat,
        planned=[] if search else selection.ids,
        search=search,
        settings={"request": settled.stored(), "fingerprint": _fingerprint(candidate)},
    )
    return Plan(
        settled,
        header,
        plan_jobs(selection.ids, candidate, seed, repeat, timeout_s, oracle),
        selection.left_out,
    )
