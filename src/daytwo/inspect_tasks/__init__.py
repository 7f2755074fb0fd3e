"""Both tracks as tasks of Inspect, which finds them through the entry point in `tasks`."""
