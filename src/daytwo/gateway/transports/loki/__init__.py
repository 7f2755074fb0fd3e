"""Loki's query API, over the log store."""
