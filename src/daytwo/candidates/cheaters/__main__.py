"""Starts the cheater that the first argument names."""

from daytwo.candidates.variation import main

main("cheater")
