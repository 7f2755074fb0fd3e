"""Runs the place: programs, cluster, nodes, stores, telemetry, GitOps, rollouts and probes."""
