"""Innocent commits under `apps/`, so that a commit's place in the history does not give it away."""

import functools
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any, TypeVar

import yaml

from daytwo.incidents.authoring import Incident, Truth

T = TypeVar("T", bound=Incident)
Stage = Callable[[T], Coroutine[Any, Any, Truth]]
COMMITS = Path(__file__).parent / "files" / "upkeep.yaml"


def amid_upkeep(stage: Stage[T]) -> Stage[T]:
    """Some come before the incident's own commits, and some after. None restarts a pod."""

    @functools.wraps(stage)
    async def staged(incident: T) -> Truth:
        def commit(chosen: list[dict[str, str]]) -> None:
            for each in chosen:
                incident.commit(each["message"], each["author"], (each["path"], each["old"], each["new"]))

        known, draw = list(yaml.safe_load_all(COMMITS.read_text())), incident.draw
        draw.shuffle(known)
        before, after = known[: draw.randint(1, 2)], known[-draw.randint(1, 3) :]
        commit(before)
        truth = await stage(incident)
        commit(after)
        return truth

    return staged
