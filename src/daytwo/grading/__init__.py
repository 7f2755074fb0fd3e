"""Pure functions from an episode's record to its scorecard."""
