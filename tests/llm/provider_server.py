"""A loopback server that speaks the Anthropic, OpenAI (chat and responses) and Gemini protocols.

with ProviderServer(Reply(status=429, retry_after="1"), Reply("hello")) as server:
    model = build_model(OPENAI, "gpt-5.4-mini", "key", server.base_url("openai"))

Replies are given in order and the last one repeats. A reply may be a function of the request.
A request that the real provider would refuse is refused, is noted in `refusals`, and uses up no reply.
"""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.llm import provider_rules, provider_streams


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
    thinking: str = ""
    error: dict | None = None  # more fields of the error, such as its `code` or `details`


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

    @property
    def tools(self):
        """Each tool that the model is shown, with a namespace as part of its name."""
        items = self.body["input"] if isinstance(self.body.get("input"), list) else []
        added = [tool for item in items if item.get("type") == "additional_tools" for tool in item["tools"]]
        found = []
        for tool in [*(self.body.get("tools") or ()), *added]:
            if tool.get("type") == "namespace":
                prefix = "" if tool["name"] == "functions" else f"{tool['name']}."
                found += [each | {"name": prefix + each["name"]} for each in tool["tools"]]
            else:
                declared = tool.get("functionDeclarations") or tool.get("function_declarations")
                found += declared or [tool.get("function", tool)]
        return found


def _anthropic(reply, request, serial):
    if reply.status != 200:
        kinds = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}
        kind = kinds.get(reply.status, "api_error")
        return {"type": "error", "error": {"type": kind, "message": reply.text or kind}}
    signature = provider_rules.thinking_signature(request.body, request.body["messages"])
    content = (
        [{"type": "thinking", "thinking": reply.thinking, "signature": signature}] if reply.thinking else []
    )
    content += [{"type": "text", "text": reply.text}] if reply.text else []
    content += [
        {"type": "tool_use", "id": f"toolu_{serial}_{index}", "name": name, "input": arguments}
        for index, (name, arguments) in enumerate(reply.tool_calls)
    ]
    stop = "tool_use" if reply.tool_calls else "end_turn"
    return {
        "id": f"msg_{serial}",
        "type": "message",
        "role": "assistant",
        "model": request.model,
        "content": content,
        "stop_reason": {"stop": stop, "length": "max_tokens", "refusal": "refusal"}[reply.finish],
        "stop_sequence": None,
        "usage": {
            "input_tokens": reply.input_tokens - reply.cached_tokens,
            "cache_read_input_tokens": reply.cached_tokens,
            "output_tokens": reply.output_tokens,
        },
    }


def _openai(reply, request, serial):
    if reply.status != 200:
        kinds = {400: "invalid_request_error", 401: "invalid_api_key", 429: "rate_limit_exceeded"}
        kind = (reply.error or {}).get("code") or kinds.get(reply.status, "server_error")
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
        "model": request.model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish}],
        "usage": {
            "prompt_tokens": reply.input_tokens,
            "prompt_tokens_details": {"cached_tokens": reply.cached_tokens},
            "completion_tokens": reply.output_tokens,
            "total_tokens": reply.input_tokens + reply.output_tokens,
        },
    }


def _responses(reply, request, serial):
    if reply.status != 200:
        return _openai(reply, request, serial)
    output = []
    if reply.thinking:
        serial = f"r{serial}"
        summary = [{"type": "summary_text", "text": reply.thinking}]
        output.append(
            {"type": "reasoning", "id": f"rs_{serial}", "summary": summary, "encrypted_content": "c2VhbGVk"}
        )
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        output.append({"type": "message", "id": f"msg_{serial}", "role": "assistant", "content": content})
    for index, (name, arguments) in enumerate(reply.tool_calls):
        namespace, _, name = name.rpartition(".")
        if isinstance(arguments, str):
            ids = {"id": f"ctc_{serial}_{index}", "call_id": f"call_{serial}_{index}"}
            output.append({"type": "custom_tool_call", **ids, "name": name, "input": arguments})
            continue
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
        "status": "incomplete" if reply.finish == "length" else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if reply.finish == "length" else None,
        "model": request.model,
        "output": [item | {"status": "completed"} for item in output],
        "usage": {
            "input_tokens": reply.input_tokens,
            "input_tokens_details": {"cached_tokens": reply.cached_tokens},
            "output_tokens": reply.output_tokens,
            "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": reply.input_tokens + reply.output_tokens,
        },
    }


def _gemini(reply, request, serial):
    if reply.status != 200:
        kind = {400: "INVALID_ARGUMENT", 429: "RESOURCE_EXHAUSTED", 401: "UNAUTHENTICATED"}.get(
            reply.status, "INTERNAL"
        )
        return {
            "error": {
                "code": reply.status,
                "message": reply.text or kind,
                "status": kind,
                **(reply.error or {}),
            }
        }
    parts = [{"text": reply.thinking, "thought": True}] if reply.thinking else []
    parts += [{"text": reply.text}] if reply.text else []
    calls = [{"functionCall": {"name": name, "args": arguments}} for name, arguments in reply.tool_calls]
    parts += [call | {"thoughtSignature": "c2VhbGVk"} for call in calls[:1]] + calls[1:]
    finish = {"stop": "STOP", "length": "MAX_TOKENS", "refusal": "SAFETY"}[reply.finish]
    return {
        "responseId": f"response-{serial}",
        "modelVersion": request.model,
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
            whole = _BODIES[protocol](reply, request, serial)
            self._stream(provider_streams.EVENTS[protocol](whole, body), reply.break_after)
            return
        if payload is None:
            payload = json.dumps(_BODIES[protocol](reply, request, serial)).encode()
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
        self.refusals = []
        self._lock = threading.Lock()

    def base_url(self, protocol):
        """The URL to give that protocol's SDK."""
        return f"http://127.0.0.1:{self.server_port}" + ("/v1" if protocol in ("openai", "responses") else "")

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            if refusal := provider_rules.refusal(request):
                self.refusals.append(refusal[1])
                return Reply(refusal[1], status=refusal[0]), 0
            serial = len(self.requests) - len(self.refusals)
        reply = self.replies[min(serial, len(self.replies)) - 1]
        return (reply(request) if callable(reply) else reply), serial

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
