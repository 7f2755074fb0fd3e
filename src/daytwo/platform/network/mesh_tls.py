"""TLS for a Service's port 443. The proxy ends it in the pod's place, with the pod's own certificate."""

import ssl

from daytwo.platform.node.container import Container

PORT = 443
FOLDER = "/etc/tls"


def context_for(container: Container) -> ssl.SSLContext | None:
    """None where it mounts no Secret at FOLDER. With a Secret that holds no pair, every handshake fails."""
    secrets = {each["name"] for each in container.pod["spec"].get("volumes", []) if "secret" in each}
    for mount in container.spec.get("volumeMounts", []):
        if mount["mountPath"].rstrip("/") == FOLDER and mount["name"] in secrets:
            context, held = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), container.sandbox.volumes[mount["name"]]
            try:
                context.load_cert_chain(held / "tls.crt", held / "tls.key", password=b"")
            except OSError:
                return ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            return context
    return None
