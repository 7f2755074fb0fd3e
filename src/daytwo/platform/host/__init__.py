"""What a world takes from this machine: namespaces, scratch space, ports and certificates."""
