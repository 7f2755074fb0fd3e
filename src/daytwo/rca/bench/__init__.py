"""Written incidents of known cause, put through the analysis that users run, and scored by fixed rules."""
