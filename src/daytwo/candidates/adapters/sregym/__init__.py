"""SREGym's conductor routes and MCP tools, served on loopback beside the agent."""
