"""Spreads a run over a Ray cluster. The caller keeps the run folder, the budget and the signing key."""
