"""The harness's own account of the world: what it holds, what a write changed, and what still works."""
