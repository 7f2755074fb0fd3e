"""Pure functions from an episode's record to its scorecard."""

from daytwo.grading.verdict import grade

__all__ = ["grade"]
