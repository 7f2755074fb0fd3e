"""The real programs: one spec for each, and how they are fetched, started and stopped."""
