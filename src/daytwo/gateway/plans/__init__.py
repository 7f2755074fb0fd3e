"""Dry runs: what each action would change, and the steps that would do it."""
