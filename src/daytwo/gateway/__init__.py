"""The only door into a world: identity, policy, approvals, actions and transports."""
