"""Which generated episodes `--tier`, `--level`, `--count`, `--split`, `--seed` and `--only` mean.

The generator takes a second to import, so that waits until an episode is asked of it.
"""

import dataclasses
import itertools
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast, get_args

from daytwo.errors import UsageError
from daytwo.incidents.generator import ids, levels
from daytwo.incidents.generator.ids import SET, ScenarioId

if TYPE_CHECKING:
    from daytwo.record.scenario import Split

MOST_DRAWN = 100_000
MOST_LEVEL = 1000
"""Against a slip of the finger: such a shift would take days."""


@dataclass(frozen=True)
class Draw:
    """A field that is None was not given."""

    tier: str | None = None
    count: int | None = None
    split: str | None = None
    seed: int | None = None
    level: int | None = None

    def settled(self, sets: Sequence[str]) -> "Draw":
        """Checked, and with the defaults if `sets` asks for generated episodes."""
        if SET not in sets:
            for option in ("tier", "level", "count", "split"):
                if getattr(self, option) is not None:
                    raise UsageError(f"--{option} is for generated episodes. Add --set generated.")
            return self
        given = {name: value for name, value in dataclasses.asdict(self).items() if value is not None}
        draw = dataclasses.replace(
            Draw("medium" if self.level is None else None, 20, "test", secrets.randbits(48)), **given
        )
        draw._check()
        return draw

    def _check(self) -> None:
        from daytwo.record.scenario import Split

        if self.level is None and self.tier not in levels.TIERS:
            raise UsageError(f"there is no tier {self.tier!r}. Choose --tier easy, medium or hard.")
        if self.level is not None and self.tier is not None:
            raise UsageError("a tier is a named level. Give --tier or --level, and not both.")
        if self.level is not None and not (type(self.level) is int and 1 <= self.level <= MOST_LEVEL):
            raise UsageError(f"--level must be a whole number from 1 to {MOST_LEVEL:,}.")
        if self.split not in get_args(Split):
            raise UsageError(f"there is no split {self.split!r}. Choose --split train or test.")
        if not (isinstance(self.count, int) and 1 <= self.count <= MOST_DRAWN):
            raise UsageError(f"--count must be from 1 to {MOST_DRAWN:,}.")

    def episodes(self, mechanisms: Sequence[str] = ()) -> Iterator[ScenarioId]:
        """Of a settled draw. The mechanisms take turns, and an odd count leaves the last twin out."""
        return itertools.islice(self._pairs(mechanisms), self.count)

    def _pairs(self, mechanisms: Sequence[str]) -> Iterator[ScenarioId]:
        from daytwo.incidents.generator.scenarios import draw_ids

        level = self.level or levels.TIERS[self.tier or ""]
        split, seen = cast("Split", self.split), set[ScenarioId]()
        streams = [draw_ids(level, split, self.seed or 0, only) for only in mechanisms or [""]]
        for stream in itertools.cycle(streams):
            pair = next(stream), next(stream)
            if seen.isdisjoint(pair):
                seen.update(pair)
                yield from pair


def is_mechanism(word: str) -> bool:
    from daytwo.incidents.generator import shelf

    return word in shelf.every()


def explain_miss(prefix: str, draws: bool) -> None:
    """Raises if a word that names no episode was meant for the generator."""
    from daytwo.incidents.generator import shelf

    if prefix.startswith(f"g{ids.GENERATOR_VERSION}-"):
        ids.parse(prefix)
    if draws:
        shelf.named(prefix)
    if is_mechanism(prefix):
        raise UsageError(f"{prefix} is a mechanism of generated episodes. Add --set generated.")


def named_by(prefix: str) -> list[ScenarioId]:
    """The episode with this id, or those of a company's twins whose id starts so. No faults."""
    from daytwo.incidents.generator import scenarios

    if found := [name for name in scenarios.twins_at(prefix) if str(name).startswith(prefix)]:
        return [name for name in found if str(name) == prefix] or found
    scenarios.scenario(name := ids.parse(prefix))  # It says why, if there is no such Scenario.
    return [name]
