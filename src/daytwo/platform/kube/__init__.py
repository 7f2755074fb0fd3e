"""Talks to Kubernetes: the client, the cache, and knowing when it has done all that it can."""
