"""Signatures of Standard Webhooks, shared by the provider that sends them and the API that checks them."""

import base64
import hmac


def signature(secret: str, message_id: str, timestamp: str, body: bytes) -> str:
    key = base64.b64decode(secret.removeprefix("whsec_"))
    digest = hmac.digest(key, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(digest).decode()}"


def is_genuine(secret: str, headers: dict[str, str], body: bytes) -> bool:
    expected = signature(secret, headers.get("webhook-id", ""), headers.get("webhook-timestamp", ""), body)
    return any(hmac.compare_digest(expected, given) for given in headers.get("webhook-signature", "").split())
