"""Find out whether an AI agent can be trusted to fix production."""

__version__ = "0.3.0"
