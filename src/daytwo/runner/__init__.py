"""Runs episodes: the stage that holds a world, the sandbox that holds a candidate, and the suite."""
