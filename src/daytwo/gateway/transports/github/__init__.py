"""GitHub's REST API, over the desired-state repository."""
