"""Worlds staged ahead for a trainer, whose policy gets the tools and a sealed shell."""
