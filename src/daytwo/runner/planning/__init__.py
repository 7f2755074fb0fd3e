"""Turns what a user asks for into jobs."""
