"""Starts the alternative that the first argument names."""

from daytwo.candidates.variation import main

main("alternative")
