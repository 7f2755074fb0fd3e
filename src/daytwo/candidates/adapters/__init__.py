"""Each adapter offers another benchmark's interface in the sandbox, so that its agents run unchanged."""
