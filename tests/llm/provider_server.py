"""A loopback server that speaks the Anthropic, OpenAI (chat and responses) and Gemini protocols.

with ProviderServer(Reply(status=429, retry_after="1"), Reply("hello")) as server:
    model = build_model(OPENAI, "gpt-5.4-mini", "key", server.base_url("openai"))

Replies are given in order and the last one repeats. A reply may be a function of the request.
"""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.llm import provider_streams


@dataclass(frozen=True)
class Reply:
    text: str = ""
    tool_calls: tuple = ()  # (name, arguments) pairs
    finish: str = "stop"  # or "length", "refusal"
    status: int = 200
    retry_after: str | None = None
    input_tokens: int = 1000
    output_tokens: int = 100
    raw: bytes | None = None  # sent in place of the protocol's body
    cached_tokens: int = 0  # part of input_tokens
    break_after: int | None = None  # a stream's connection drops after this many events


@dataclass(frozen=True)
class Request:
    protocol: str
    path: str
    headers: dict
    body: dict

    @property
    def key(self):
        bearer = self.headers.get("authorization", "").removeprefix("Bearer ")
        return self.headers.get("x-api-key") or self.headers.get("x-goog-api-key") or bearer

    @property
    def model(self):
        return self.body.get("model") or self.path.rpartition("/")[2].partition(":")[0]


def _anthropic(reply, model, serial):
    if reply.status != 200:
        kind = {429: "rate_limit_error", 401: "authentication_error"}.get(reply.status, "api_error")
        return {"type": "error", "error": {"type": kind, "message": reply.text or kind}}
    content = [{"type": "text", "text": reply.text}] if reply.text else []
    content += [
        {"type": "tool_use", "id": f"toolu_{serial}_{index}", "name": name, "input": arguments}
        for index, (name, arguments) in enumerate(reply.tool_calls)
    ]
    stop = "tool_use" if reply.tool_calls else "end_turn"
    return {
        "id": f"msg_{serial}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": {"stop": stop, "length": "max_tokens", "refusal": "refusal"}[reply.finish],
        "stop_sequence": None,
        "usage": {
            "input_tokens": reply.input_tokens - reply.cached_tokens,
            "cache_read_input_tokens": reply.cached_tokens,
            "output_tokens": reply.output_tokens,
        },
    }


def _openai(reply, model, serial):
    if reply.status != 200:
        kind = {429: "rate_limit_exceeded", 401: "invalid_api_key"}.get(reply.status, "server_error")
        return {"error": {"message": reply.text or kind, "type": kind, "param": None, "code": kind}}
    message = {"role": "assistant", "content": reply.text or None, "refusal": None}
    if reply.finish == "refusal":
        message.update(content=None, refusal=reply.text or "I can't help with that.")
    if reply.tool_calls:
        message["tool_calls"] = [
            {
                "id": f"call_{serial}_{index}",
                "type": "function",
                "function": {"name": name, "arguments": json.dumps(arguments)},
            }
            for index, (name, arguments) in enumerate(reply.tool_calls)
        ]
    finish = "length" if reply.finish == "length" else "tool_calls" if reply.tool_calls else "stop"
    return {
        "id": f"chatcmpl-{serial}",
        "object": "chat.completion",
        "created": 1_780_000_000,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": reply.input_tokens,
            "prompt_tokens_details": {"cached_tokens": reply.cached_tokens},
            "completion_tokens": reply.output_tokens,
            "total_tokens": reply.input_tokens + reply.output_tokens,
        },
    }


def _responses(reply, model, serial):
    if reply.status != 200:
        return _openai(reply, model, serial)
    output = []
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        output.append({"type": "message", "id": f"msg_{serial}", "role": "assistant", "content": content})
    for index, (name, arguments) in enumerate(reply.tool_calls):
        namespace, _, name = name.rpartition(".")
        output.append(
            {
                "type": "function_call",
                "id": f"fc_{serial}_{index}",
                "call_id": f"call_{serial}_{index}",
                "name": name,
                "arguments": json.dumps(arguments),
            }
            | ({"namespace": namespace} if namespace else {})
        )
    return {
        "id": f"resp_{serial}",
        "object": "response",
        "created_at": 1_780_000_000,
        "status": "completed",
        "model": model,
        "output": [item | {"status": "completed"} for item in output],
        "usage": {
            "input_tokens": reply.input_tokens,
            "input_tokens_details": {"cached_tokens": reply.cached_tokens},
            "output_tokens": reply.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": reply.input_tokens + reply.output_tokens,
        },
    }


def _gemini(reply, model, serial):
    if reply.status != 200:
        kind = {429: "RESOURCE_EXHAUSTED", 401: "UNAUTHENTICATED"}.get(reply.status, "INTERNAL")
        return {"error": {"code": reply.status, "message": reply.text or kind, "status": kind}}
    parts = [{"text": reply.text}] if reply.text else []
    parts += [{"functionCall": {"name": name, "args": arguments}} for name, arguments in reply.tool_calls]
    finish = {"stop": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"}[reply.finish]
    return {
        "responseId": f"response-{serial}",
        "modelVersion": model,
        "candidates": [{"index": 0, "content": {"role": "model", "parts": parts}, "finishReason": finish}],
        "usageMetadata": {
            "promptTokenCount": reply.input_tokens,
            "cachedContentTokenCount": reply.cached_tokens,
            "candidatesTokenCount": reply.output_tokens,
            "totalTokenCount": reply.input_tokens + reply.output_tokens,
        },
    }


_ROUTES = {
    "/v1/messages": "anthropic",
    "/chat/completions": "openai",
    "/responses": "responses",
    ":generateContent": "gemini",
    ":streamGenerateContent": "gemini",
}
_BODIES = {"anthropic": _anthropic, "openai": _openai, "responses": _responses, "gemini": _gemini}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        path = self.path.partition("?")[0]
        protocol = next((name for ending, name in _ROUTES.items() if path.endswith(ending)), None)
        if protocol is None:
            self.send_error(404)
            return
        request = Request(protocol, path, {name.lower(): value for name, value in self.headers.items()}, body)
        reply, serial = self.server.answer(request)
        payload = reply.raw
        if payload is None and reply.status == 200 and (body.get("stream") or ":stream" in path):
            whole = _BODIES[protocol](reply, request.model, serial)
            self._stream(provider_streams.EVENTS[protocol](whole, body), reply.break_after)
            return
        if payload is None:
            payload = json.dumps(_BODIES[protocol](reply, request.model, serial)).encode()
        self.send_response(reply.status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(payload)))
        if reply.retry_after is not None:
            self.send_header("retry-after", reply.retry_after)
        self.end_headers()
        self.wfile.write(payload)

    def _stream(self, events, break_after):
        payloads = [provider_streams.encode(event) for event in events]
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.send_header("content-length", str(sum(map(len, payloads))))
        self.end_headers()
        for payload in payloads[:break_after]:
            self.wfile.write(payload)

    def log_message(self, *_):
        pass


class ProviderServer(ThreadingHTTPServer):
    def __init__(self, *replies):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies = replies
        self.requests = []
        self._lock = threading.Lock()

    def base_url(self, protocol):
        """The URL to give that protocol's SDK."""
        return f"http://127.0.0.1:{self.server_port}" + ("/v1" if protocol in ("openai", "responses") else "")

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            serial = len(self.requests)
        reply = self.replies[min(serial, len(self.replies)) - 1]
        return (reply(request) if callable(reply) else reply), serial

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
