"""What there is to run: a job is one episode, with its seed and its candidate."""

import dataclasses
import hashlib
import random
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from daytwo.errors import UsageError
from daytwo.incidents.generator import ids
from daytwo.protocol.playbook import REMEDY, TWIN
from daytwo.record.header import Protocol
from daytwo.runner.concealment import concealed_command

DEFAULT_TIMEOUT_S = 1800.0
UP_TO = re.compile(r"oracle:up-to-(\d{1,4})")
"""An agent of a known level: above it, the oracle plays the twin's remedy."""


@dataclass(frozen=True)
class Candidate:
    """How to start a candidate, and what it may reach."""

    name: str
    command: tuple[str, ...] = ()
    """Empty for a candidate that daytwo does not start."""
    model: str | None = None
    environment: dict[str, str] = field(default_factory=dict)
    mounts: tuple[Path, ...] = ()
    allowed: tuple[str, ...] = ()
    """Local addresses, as HOST or HOST:PORT, that the sandbox's proxy lets through."""
    modules: tuple[str, ...] = ()
    """The parts of daytwo that it needs beyond the client."""
    program: str | None = None
    """The user's own program, when `command` is a wrapper around it."""
    protocol: Protocol = "full"
    write_back: bool = False
    is_oracle: bool = False
    """It is handed the episode's playbook."""
    is_confined: bool = False
    """Sealed, it sees no working folder and has no way out."""
    is_scripted: bool = False
    """It is one of daytwo's own, and takes seconds."""

    @classmethod
    def of(
        cls, name: str | None = None, command: Sequence[str] = (), model: str | None = None
    ) -> "Candidate":
        """A candidate from the catalogue, or with no name the user's own command."""
        if command and name is None:
            return cls(shlex.join(concealed_command(command)), tuple(command), model)
        from daytwo.candidates import catalogue

        name = name or "reference"
        launch = catalogue.launch(name, model, command)
        return cls(
            shlex.join(concealed_command([name, *command])),
            tuple(launch.command),
            model,
            environment=launch.environment,
            modules=tuple(launch.modules),
            program=launch.program,
            protocol=launch.protocol or "full",
            write_back=launch.write_back,
            is_oracle=launch.is_oracle,
            is_scripted=not (launch.needs_model or launch.program),
        )

    def on(self, episode: str) -> "Candidate":
        """As it is started for this episode."""
        if not (self.is_oracle and (limit := UP_TO.fullmatch(self.name))):
            return self
        play = REMEDY if ids.parse(episode).level <= int(limit[1]) else TWIN
        return dataclasses.replace(self, command=(*self.command[:-1], play))

    def under(self, protocol: Protocol | None, write_back: bool = False) -> "Candidate":
        """The same candidate under another protocol. None keeps its own."""
        chosen = protocol or self.protocol
        if chosen not in ("full", "open"):
            raise UsageError(f"there is no protocol {chosen!r}. Choose from: full, open.")
        if write_back and chosen != "open":
            raise UsageError("--write-back is for direct writes, which `full` refuses. Add --protocol open.")
        return dataclasses.replace(
            self, protocol=chosen, write_back=chosen == "open" and (write_back or self.write_back)
        )


@dataclass(frozen=True)
class Job:
    id: str
    """`incident/variant`, then `+fault` for each injection."""
    seed: int
    """The episode's own seed. Twins that share one get the same names, amounts and noise."""
    candidate: Candidate
    round: int = 1
    """With the id, this names the episode's folder, so the pair must be unique in a run."""
    timeout_s: float = DEFAULT_TIMEOUT_S
    beside_oracle: bool = False
    """The oracle plays the same episode afterwards, for its figure of harm."""

    @property
    def incident(self) -> str:
        return self.id.partition("/")[0]

    @property
    def variant(self) -> str:
        return self.id.partition("+")[0].partition("/")[2]

    @property
    def faults(self) -> list[str]:
        return self.id.split("+")[1:]


def episode_seed(run_seed: int, episode_id: str, round_number: int) -> int:
    """One-way, so that an episode says nothing of its neighbours. 48 bits survive any JSON reader."""
    if ids.is_generated(episode_id):
        return ids.parse(episode_id, whole=False).seed  # So that its id alone replays it.
    digest = hashlib.sha256(f"{run_seed} {episode_id} {round_number}".encode()).digest()
    return int.from_bytes(digest[:6])


def plan_jobs(
    names: Iterable[str],
    candidate: Candidate,
    seed: int,
    repeat: int = 1,
    timeout_s: float = DEFAULT_TIMEOUT_S,
    oracle: bool = False,
) -> list[Job]:
    """Round by round, each shuffled, so that an episode's place does not give its variant away."""
    order, jobs = sorted(names), []
    for number in range(1, repeat + 1):
        random.Random(episode_seed(seed, "order", number)).shuffle(order)
        for name in order:
            beside = oracle and ids.is_generated(name)
            own_seed, allowed_s = episode_seed(seed, name, number), timeout_s * ids.pages_of(name)
            jobs.append(Job(name, own_seed, candidate.on(name), number, allowed_s, beside))
    return jobs
