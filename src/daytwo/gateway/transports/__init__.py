"""The ways in: tools over HTTP and MCP, the Kubernetes API, git, Prometheus and Jaeger."""
