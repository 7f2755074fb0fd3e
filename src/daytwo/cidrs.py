"""Ranges of addresses, as Kubernetes reads them."""

import re
from ipaddress import IPv4Network, IPv6Network, ip_network


def network(cidr: str) -> IPv4Network | IPv6Network:
    """Kubernetes only warns of leading zeros, and of bits beyond the mask. Raises ValueError."""
    return ip_network(re.sub(r"\b0+(?=\d)", "", cidr), strict=False)
