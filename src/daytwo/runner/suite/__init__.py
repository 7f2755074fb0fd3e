"""Many episodes into one run folder."""
