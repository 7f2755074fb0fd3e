"""LogQL, Loki's query language, over the log store."""
