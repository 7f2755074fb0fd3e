"""Seed → Scenario → a staged company. `mechanisms/` holds the ways to break one."""
