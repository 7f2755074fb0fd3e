"""The address plan. These addresses exist only inside a world's own network namespace."""

CLUSTER_RANGE = "10.0.0.0/8"
NODE_RANGE = "10.0.0.0/24"
POD_RANGE = "10.244.0.0/16"
SERVICE_RANGE = "10.96.0.0/16"
OUTSIDE_RANGE = "203.0.113.0/24"
"""Reserved for documentation, so that it is nobody's."""
API_ADDRESS = "10.96.0.1"
ROUTER_ADDRESS = "10.0.0.1"
COLLECTOR_ADDRESS, COLLECTOR_PORT = "10.0.0.2", 4318
UPSTREAM_DNS = "10.0.0.3"
CUSTOMER_ADDRESS = "198.51.100.7"
"""Where requests from beyond the cluster come from, as far as a NetworkPolicy can tell."""

Address = tuple[str, int]
ServedPort = tuple[str, int]
"""TCP or UDP, and the number."""


def service_range(has_namespaces: bool) -> str:
    """Without namespaces it is on loopback, so that no program of the world can dial a real network."""
    return SERVICE_RANGE if has_namespaces else "127.96.0.0/16"


def dns_address(has_namespaces: bool) -> str:
    return service_range(has_namespaces).replace(".0/16", ".10")


def node_address(number: int) -> str:
    return f"10.0.0.{10 + number}"


def pod_address(serial: int) -> str:
    return f"10.244.{serial // 250}.{serial % 250 + 2}"


def outside_address(number: int) -> str:
    return f"203.0.113.{10 + number}"


def is_a_pods(address: str) -> bool:
    return address.startswith(POD_RANGE.removesuffix("0.0/16"))
