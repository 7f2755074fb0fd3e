"""A verifiers task set in front of `daytwo pool`."""

from daytwo_verifiers.taskset import DaytwoEnv, DaytwoTaskset

__all__ = ["DaytwoEnv", "DaytwoTaskset"]
