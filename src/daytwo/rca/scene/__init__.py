"""Tells each input by its content, and holds everything that is not a log."""
