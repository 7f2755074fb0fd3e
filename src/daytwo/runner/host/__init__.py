"""What this machine offers a run, and what must stay on it."""
