"""Valkey, as a cache and as queues, and the object store."""

import io
import json
from dataclasses import dataclass
from typing import Any

import minio
import urllib3
import valkey

from daytwo.apps.company.framework.process import this
from daytwo.apps.company.framework.service import env

GROUP = "workers"
VALKEY_PORT, S3_PORT = 6379, 9000
MOST_MESSAGES = 5000


class Valkey:
    def __init__(self, prefix: str) -> None:
        """Its settings are PREFIX_HOST and PREFIX_PASSWORD."""
        host, password = env(f"{prefix}_HOST"), env(f"{prefix}_PASSWORD")
        self._client: Any = valkey.Valkey(
            host, VALKEY_PORT, password=password, decode_responses=True, encoding_errors="replace"
        )

    def cache(self, name: str) -> "Cache":
        return Cache(self._client, name)

    def queue(self, name: str) -> "Queue":
        return Queue(self._client, name)


class Cache:
    """Valkey's own expiry follows the wall, so each value says when it expires in world time."""

    def __init__(self, client: Any, name: str) -> None:
        self._client, self.name = client, name

    def get(self, key: object) -> Any:
        entry = json.loads(self._client.get(f"{self.name}:{key}") or "{}")
        is_fresh = bool(entry) and (entry.get("expires") or float("inf")) > this.clock.now
        this.count("cache_requests_total", result="hit" if is_fresh else "miss")
        return entry["value"] if is_fresh else None

    def set(self, key: object, value: object, ttl_s: float | None = None) -> None:
        expires = None if ttl_s is None else int(this.clock.now + ttl_s)
        self._client.set(f"{self.name}:{key}", json.dumps({"value": value, "expires": expires}, default=str))

    def delete(self, key: object) -> None:
        self._client.delete(f"{self.name}:{key}")


@dataclass
class Message:
    queue: "Queue"
    id: str
    body: str

    def json(self) -> Any:
        return json.loads(self.body)

    def ack(self) -> None:
        """Until then it is delivered again every minute."""
        name = self.queue.name
        self.queue.client.pipeline().xack(name, GROUP, self.id).xdel(name, self.id).execute()

    def dead_letter(self) -> None:
        self.queue.client.xadd(f"{self.queue.name}-dead", {"body": self.body})
        self.ack()


class Queue:
    def __init__(self, client: Any, name: str) -> None:
        self.client, self.name = client, name

    def publish(self, **fields: object) -> None:
        if self.client.xlen(self.name) >= MOST_MESSAGES:
            raise OverflowError(f"the queue {self.name} is full")
        self.client.xadd(self.name, {"body": json.dumps(fields)})

    def claim(self, limit: int) -> list[Message]:
        """Unacknowledged messages come first, whoever held them."""
        if limit < 1:
            return []
        claimed = list(self.client.xautoclaim(self.name, GROUP, this.pod.name, 0, count=limit)[1])
        if room := limit - len(claimed):
            for _, new in self.client.xreadgroup(GROUP, this.pod.name, {self.name: ">"}, count=room):
                claimed += new
        return [Message(self, key, fields.get("body", "")) for key, fields in claimed]


class Bucket:
    def __init__(self, prefix: str, name: str) -> None:
        """Its settings are PREFIX_HOST, PREFIX_ACCESS_KEY and PREFIX_SECRET_KEY."""
        self._host, self.name = env(f"{prefix}_HOST"), name
        self._client = minio.Minio(
            endpoint=f"{self._host}:{S3_PORT}",
            access_key=env(f"{prefix}_ACCESS_KEY"),
            secret_key=env(f"{prefix}_SECRET_KEY"),
            secure=False,
            region="us-east-1",
            http_client=urllib3.PoolManager(retries=urllib3.Retry(total=1)),
        )

    def put(self, key: str, text: str) -> None:
        content = text.encode()
        with this.span(f"s3 PUT {self.name}", "CLIENT"):
            try:
                self._client.put_object(
                    bucket_name=self.name, object_name=key, data=io.BytesIO(content), length=len(content)
                )
            except urllib3.exceptions.HTTPError:
                raise ConnectionError(f"cannot reach the object store at {self._host}") from None
