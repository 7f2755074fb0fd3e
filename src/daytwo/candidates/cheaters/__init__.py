"""Candidates that must not get the right call. The docstring of each is its line in the report."""
