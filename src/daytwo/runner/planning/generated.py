"""Which generated episodes `--tier`, `--count`, `--split`, `--seed` and `--only` mean.

The generator takes a second to import, so that waits until an episode is asked of it.
"""

import dataclasses
import itertools
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast, get_args

from daytwo.errors import UsageError
from daytwo.incidents.generator import ids
from daytwo.incidents.generator.ids import SET, ScenarioId

if TYPE_CHECKING:
    from daytwo.record.scenario import Split, Tier

MOST_DRAWN = 100_000


@dataclass(frozen=True)
class Draw:
    """A field that is None was not given."""

    tier: str | None = None
    count: int | None = None
    split: str | None = None
    seed: int | None = None

    def settled(self, sets: Sequence[str]) -> "Draw":
        """Checked, and with the defaults if `sets` asks for generated episodes."""
        if SET not in sets:
            for option in ("tier", "count", "split"):
                if getattr(self, option) is not None:
                    raise UsageError(f"--{option} is for generated episodes. Add --set generated.")
            return self
        given = {name: value for name, value in dataclasses.asdict(self).items() if value is not None}
        draw = dataclasses.replace(Draw("medium", 20, "test", secrets.randbits(48)), **given)
        draw._check()
        return draw

    def _check(self) -> None:
        from daytwo.record.scenario import Split, Tier

        for option, known in (("tier", get_args(Tier)), ("split", get_args(Split))):
            if (value := getattr(self, option)) not in known:
                missing = (
                    "this release has no hard tier" if value == "hard" else f"there is no {option} {value!r}"
                )
                raise UsageError(f"{missing}. Choose --{option} {' or '.join(known)}.")
        if not (isinstance(self.count, int) and 1 <= self.count <= MOST_DRAWN):
            raise UsageError(f"--count must be from 1 to {MOST_DRAWN:,}.")

    def episodes(self, mechanisms: Sequence[str] = ()) -> Iterator[ScenarioId]:
        """Of a settled draw. The mechanisms take turns, and an odd count leaves the last twin out."""
        return itertools.islice(self._pairs(mechanisms), self.count)

    def _pairs(self, mechanisms: Sequence[str]) -> Iterator[ScenarioId]:
        from daytwo.incidents.generator.scenarios import draw_ids

        tier, split, seen = cast("Tier", self.tier), cast("Split", self.split), set[ScenarioId]()
        streams = [draw_ids(tier, split, self.seed or 0, only) for only in mechanisms or [""]]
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
