"""Adapters: each offers another benchmark's interface inside the sandbox, so that its agents run unchanged."""
