"""The node agent, which takes the kubelet's place on every node."""
