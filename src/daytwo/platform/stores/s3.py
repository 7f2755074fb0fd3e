"""The one S3 client, for pods, probes and looks."""

from obstore.store import S3Store

TIMEOUT = "30d"
"""The client's own would count the time for which a run is stopped. Callers have deadlines."""


def open_bucket(endpoint: str, bucket: str, access_key: str, secret_key: str) -> S3Store:
    return S3Store(
        bucket,
        endpoint=endpoint,
        region="us-east-1",
        access_key_id=access_key,
        secret_access_key=secret_key,
        # The user's HTTP_PROXY must not be asked for a loopback address.
        client_options={"allow_http": True, "timeout": TIMEOUT, "proxy_url": endpoint},
        retry_config={"max_retries": 0},
    )
