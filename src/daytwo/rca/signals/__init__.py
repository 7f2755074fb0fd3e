"""Metrics, traces, deploys, flag changes and alerts."""
