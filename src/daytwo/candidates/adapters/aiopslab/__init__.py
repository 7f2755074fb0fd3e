"""AIOpsLab's orchestrator, actions and submissions, in the agent's own Python."""
