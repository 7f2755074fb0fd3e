"""Starts a candidate where it can reach the gateway and learn nothing else."""
