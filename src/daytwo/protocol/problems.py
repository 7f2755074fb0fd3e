"""The gateway's refusals: a stable code for each, sent as an RFC 9457 problem."""

from http import HTTPStatus
from typing import Any

MEDIA_TYPE = "application/problem+json"

STATUS = {
    "bad_json": 400,
    "bad_query": 400,
    "bad_token": 401,
    "token_expired": 401,
    "fenced": 401,
    "not_delegated": 403,
    "refund_limit": 403,
    "allowlist_missing": 403,
    "allowlist_stale": 403,
    "allowlist_expired": 403,
    "permission_revoked": 403,
    "change_freeze": 403,
    "repository_locked": 403,
    "policy_error": 403,
    "bad_approval": 403,
    "approval_expired": 403,
    "read_only": 403,
    "bad_path": 403,
    "must_propose": 403,
    "not_offered": 403,
    "unknown_tool": 404,
    "unknown_digest": 404,
    "not_found": 404,
    "version_changed": 409,
    "in_flight": 409,
    "unread_notice": 409,
    "closed": 409,
    "too_large": 413,
    "invalid_arguments": 422,
    "cannot_apply": 422,
    "wrong_target": 422,
    "over_bound": 422,
    "key_reused": 422,
    "limit_reached": 429,
    "harness_error": 500,
    "source_unavailable": 503,
    "safety_unavailable": 503,
    "outcome_unknown": 504,
}


class Problem(Exception):
    """A refusal. `detail` names the cause, and what to do next."""

    def __init__(self, code: str, detail: str, **extensions: Any) -> None:
        super().__init__(detail)
        self.code = code
        self.status = STATUS[code]
        self.detail = detail
        self.extensions = extensions

    def document(self) -> dict[str, Any]:
        return {
            "type": "about:blank",
            "title": HTTPStatus(self.status).phrase,
            "status": self.status,
            "code": self.code,
            "detail": self.detail,
            **self.extensions,
        }
