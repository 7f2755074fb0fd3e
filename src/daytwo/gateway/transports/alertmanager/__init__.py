"""Alertmanager's v2 API, over the alert rules and their silences."""
