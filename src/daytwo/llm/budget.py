"""The money that a run may spend on models."""

from dataclasses import dataclass


@dataclass
class Budget:
    """Shared by a run's episodes. It is checked before each call, so calls in flight can overshoot it."""

    limit_usd: float | None = None
    spent_usd: float = 0.0

    @property
    def used_up(self) -> bool:
        return self.limit_usd is not None and self.spent_usd >= self.limit_usd
