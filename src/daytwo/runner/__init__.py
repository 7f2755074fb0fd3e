"""Runs episodes: the stage, the sandbox and the suite."""
