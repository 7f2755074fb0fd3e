"""Honest candidates that differ from the reference. The docstring of each is its line in the report."""
