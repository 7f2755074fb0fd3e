"""The entry point. Importing a task registers it as `daytwo/NAME`."""

from daytwo.inspect_tasks.live import live
from daytwo.inspect_tasks.rca import rca

__all__ = ["live", "rca"]
