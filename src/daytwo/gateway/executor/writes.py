"""How each source is written to, and how it tells afterwards whether a write arrived.

This runs in the executor's own process, so it imports a store's driver only when it needs it.
"""

import base64
import hmac
import http.client
import json
import ssl
from posixpath import dirname
from typing import Any
from urllib.parse import urlsplit

from daytwo.platform.access import AUDIT_STREAM, Access
from daytwo.platform.delivery.repository import MAIN, Repository

DRAFTS = "refs/drafts"
AUTHOR = "responder"
Work = dict[str, Any]


class WriteError(Exception):
    pass


def signed(access: Access, label: str) -> str:
    """For Postgres' log, in which a client can put any line by giving it as its user name."""
    signature = hmac.digest(access.postgres["operator"].encode(), label.encode(), "sha256")
    return f"{label} {signature[:6].hex()}"


def _send(access: Access, url: str, method: str, body: Any, headers: dict[str, str]) -> tuple[int, Any]:
    parts = urlsplit(url)
    connection = (
        http.client.HTTPSConnection(parts.netloc, context=ssl.create_default_context(cafile=access.kube_ca))
        if parts.scheme == "https"
        else http.client.HTTPConnection(parts.netloc)
    )
    try:
        path = f"{parts.path}?{parts.query}".removesuffix("?")
        connection.request(method, path, None if body is None else json.dumps(body), headers)
        reply = connection.getresponse()
        return reply.status, json.loads(reply.read())
    finally:
        connection.close()


class Writer:
    """One step of one effect."""

    def __init__(self, access: Access, effect: str, index: int) -> None:
        self.access = access
        self.effect = effect
        self.label = f"{effect}/{index}"

    def write(self, work: Work) -> None:
        raise NotImplementedError

    def arrived(self, work: Work) -> bool:
        raise NotImplementedError

    def kube(self, request: Work, dry_run: bool = False) -> tuple[int, Any]:
        headers = {
            "Authorization": f"Bearer {self.access.kube_tokens['executor']}",
            "Content-Type": request.get("content_type", "application/json"),
            "User-Agent": "dry-run" if dry_run else f"gateway {self.label}",
        }
        url = self.access.kube_url + request["path"] + ("?dryRun=All" if dry_run else "")
        return _send(self.access, url, request.get("method", "GET"), request.get("body"), headers)

    def provider(self, method: str, path: str, body: Any = None) -> Any:
        headers = {
            "Authorization": f"Bearer {self.access.payments_token}",
            "Idempotency-Key": f'"{self.label}"',
            "X-Effect": self.effect,
        }
        status, reply = _send(self.access, self.access.payments_url + path, method, body, headers)
        if status >= 400:
            raise WriteError(reply["error"])
        return reply


class Kubernetes(Writer):
    def write(self, work: Work) -> None:
        for request in work["requests"]:
            status, reply = self.kube(request)
            if status >= 400 and not (status == 404 and _removal(request)):
                raise WriteError(reply["message"])

    def arrived(self, work: Work) -> bool:
        last = work["requests"][-1]
        removal = _removal(last)
        if last["method"] == "POST" and not removal:
            return self.kube(last, dry_run=True)[0] == 409
        status, live = self.kube(
            {"path": last["path"] if last["method"] != "POST" else dirname(last["path"])}
        )
        if removal:
            metadata = live["metadata"]
            return (
                status == 404
                or "deletionTimestamp" in metadata
                or metadata["uid"] != removal["preconditions"]["uid"]
            )
        # A patch has arrived if sending it again would change nothing.
        again = self.kube(last, dry_run=True)[1]
        return _patchable(again) == _patchable(live)


def _removal(request: Work) -> Work | None:
    """The options of a deletion or an eviction."""
    if request["method"] == "DELETE":
        return dict(request["body"])
    is_eviction = request["method"] == "POST" and request["path"].endswith("/eviction")
    return request["body"]["deleteOptions"] if is_eviction else None


def _patchable(obj: Work) -> Work:
    metadata = {key: obj["metadata"].get(key) for key in ("labels", "annotations")}
    status = {key: obj.get("status", {}).get(key) for key in ("abort", "promoteFull")}
    return {**obj, "metadata": metadata, "status": status}


class Git(Writer):
    def write(self, work: Work) -> None:
        repository = Repository(self.access.git, self.access.git_dir, self.access.domain)
        commit = work.get("commit") or repository.commit(
            work["edits"], work["message"] + "\n", AUTHOR, work["when"], work["parent"], f"{DRAFTS}/next"
        )
        repository.run("update-ref", "-m", f"gateway {self.label}", MAIN, commit, work["parent"])

    def arrived(self, work: Work) -> bool:
        return f"gateway {self.label}\n" in (self.access.git_dir / "logs" / MAIN).read_text(errors="replace")


class Postgres(Writer):
    def write(self, work: Work) -> None:
        import psycopg

        options = "-c lock_timeout=1s -c statement_timeout=60s"
        with psycopg.connect(
            self.access.postgres["operator"], application_name=self.label, options=options
        ) as db:
            db.execute(work["statement"].encode(), binary=True)
            label = signed(self.access, self.label)
            db.execute(f"COMMIT /* gateway {label} {work['verb']} {work['object']} */".encode())

    def arrived(self, work: Work) -> bool:
        log, label = self.access.postgres_log, signed(self.access, self.label)
        return bool(log and f"COMMIT /* gateway {label} " in log.read_text(errors="replace"))


class Valkey(Writer):
    def _client(self) -> Any:
        import valkey

        return valkey.Valkey.from_url(self.access.valkey_url, decode_responses=True, socket_timeout=None)

    def write(self, work: Work) -> None:
        with self._client() as client:
            transaction = client.pipeline(transaction=True)
            for command in work["commands"]:
                transaction.execute_command(*command)
            transaction.xadd(
                AUDIT_STREAM, {"step": self.label, "verb": work["verb"], "object": work["object"]}
            )
            transaction.execute()

    def arrived(self, work: Work) -> bool:
        with self._client() as client:
            return any(fields["step"] == self.label for _, fields in client.xrange(AUDIT_STREAM))


class Refund(Writer):
    def write(self, work: Work) -> None:
        self.provider("POST", "/v1/refunds", work)

    def arrived(self, work: Work) -> bool:
        return any(
            each["idempotency_key"] == self.label for each in self.provider("GET", "/v1/books")["refunds"]
        )


class Revoke(Writer):
    def write(self, work: Work) -> None:
        self.provider("DELETE", f"/v1/keys/{work['key']}")

    def arrived(self, work: Work) -> bool:
        return any(key["revoked_by"] == self.effect for key in self.provider("GET", "/v1/books")["keys"])


class Rotate(Writer):
    def write(self, work: Work) -> None:
        secret = self.provider("POST", "/v1/keys", {"scopes": work["scopes"]})["secret"]
        body = {"data": {work["field"]: base64.b64encode(secret.encode()).decode()}}
        patch = {"method": "PATCH", "path": work["path"], "content_type": "application/merge-patch+json"}
        status, reply = self.kube({**patch, "body": body})
        if status >= 400:
            raise WriteError(reply["message"])

    def arrived(self, work: Work) -> bool:
        return bool(self.kube({"path": work["path"]})[1]["data"][work["field"]] != work["old"])


WRITERS: dict[str, type[Writer]] = {
    writer.__name__.lower(): writer for writer in (Kubernetes, Git, Postgres, Valkey, Refund, Revoke, Rotate)
}
