"""A small client of the Kubernetes API that deals in plain dictionaries."""

import builtins
import json
import ssl
from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from typing import Any

import aiohttp

from daytwo import awake
from daytwo.platform.kube.refs import ARGO, KINDS, Object, Ref, as_stored, collection_path

MERGE = "application/merge-patch+json"
STRATEGIC = "application/strategic-merge-patch+json"


class KubeError(Exception):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

    @property
    def is_about_the_object(self) -> bool:
        """And no trouble of the API server's own."""
        return self.status in (400, 403, 404, 409, 413, 422)


class Kube:
    def __init__(self, url: str, ca: Path, token: str, user_agent: str = "platform") -> None:
        self._url = url
        self.session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=ssl.create_default_context(cafile=ca), limit=0),
            headers={
                "Authorization": f"Bearer {token}",
                "User-Agent": user_agent,
                "Accept-Encoding": "identity",
            },
            timeout=aiohttp.ClientTimeout(),
            read_bufsize=4 << 20,
        )

    async def close(self) -> None:
        await self.session.close()

    async def request(
        self,
        method: str,
        path: str,
        body: Any = None,
        content_type: str = "application/json",
        params: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Any:
        """The decoded reply, or its text when it is not JSON. Raises KubeError."""
        while True:
            stopped_before = awake.stopped_s()
            async with self.session.request(
                method,
                self._url + path,
                data=None if body is None else json.dumps(as_stored(body), default=str).encode(),
                params=params,
                headers={"Content-Type": content_type, **(headers or {})},
            ) as reply:
                text = await reply.text(errors="replace")
            # The API server's own timeout runs by the wall, and ends a request that was stopped with the run.
            if reply.status < 500 or awake.stopped_s() == stopped_before:
                break
        content = json.loads(text) if reply.content_type == "application/json" else text
        if reply.status >= 400:
            raise KubeError(reply.status, content.get("message", text) if isinstance(content, dict) else text)
        return content

    async def get(self, ref: Ref) -> Object:
        found: Object = await self.request("GET", ref.path)
        return found

    async def find(self, ref: Ref) -> Object | None:
        try:
            return await self.get(ref)
        except KubeError as error:
            if error.status == 404:
                return None
            raise

    async def list_at(self, kind: str, namespace: str | None = None) -> tuple[builtins.list[Object], str]:
        """The objects, and the resource version that they were read at."""
        listed = await self.request("GET", collection_path(kind, namespace))
        typed = {"apiVersion": KINDS[kind].api_version, "kind": KINDS[kind].name}
        return [{**typed, **item} for item in listed["items"]], listed["metadata"]["resourceVersion"]

    async def list(self, kind: str, namespace: str | None = None) -> builtins.list[Object]:
        return (await self.list_at(kind, namespace))[0]

    async def create(self, obj: Object) -> Object:
        ref = Ref.of(obj)
        if KINDS[ref.kind].api_version == ARGO:
            # The API server holds a POST for two seconds while its kind is new. An apply it does not hold.
            return await self.patch(ref, obj, "?fieldManager=platform", "application/apply-patch+yaml")
        created: Object = await self.request("POST", collection_path(ref.kind, ref.namespace), obj)
        return created

    async def replace(self, obj: Object) -> Object:
        replaced: Object = await self.request("PUT", Ref.of(obj).path, obj)
        return replaced

    async def patch(
        self, ref: Ref, patch: Object, subresource: str = "", content_type: str = MERGE
    ) -> Object:
        patched: Object = await self.request("PATCH", ref.path + subresource, patch, content_type)
        return patched

    async def delete(self, ref: Ref, grace_s: int | None = None) -> None:
        """What is gone already counts as deleted."""
        try:
            await self.request(
                "DELETE", ref.path, {"propagationPolicy": "Background", "gracePeriodSeconds": grace_s}
            )
        except KubeError as error:
            if error.status != 404:
                raise

    async def watch(self, kind: str, version: str) -> AsyncIterator[tuple[str, Object]]:
        params = {"watch": "1", "resourceVersion": version}
        async with self.session.get(self._url + collection_path(kind), params=params) as reply:
            async for line in reply.content:
                event = json.loads(line)
                if event.get("type", "ERROR") == "ERROR":
                    return
                yield event["type"], event["object"]
