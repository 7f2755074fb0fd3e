"""Presets: a few lines of TOML that say how to start somebody's agent without a terminal."""
