"""Written incidents with a known cause, put through the same analysis that users run and scored by fixed rules."""
