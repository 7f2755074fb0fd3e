"""The candidate that is handed a generated episode's answer. It proves the episode, and is no result."""
