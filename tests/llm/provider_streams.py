"""Cuts a provider's whole reply into the server-sent events of its streaming protocol."""

import json


def encode(event):
    if isinstance(event, str):
        return f"data: {event}\n\n".encode()
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def _anthropic(whole, request):
    opening = {"content": [], "stop_reason": None, "usage": whole["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": whole | opening}
    for index, block in enumerate(whole["content"]):
        if block["type"] == "text":
            empty = {"text": ""}
            deltas = [{"type": "text_delta", "text": half} for half in _halves(block["text"])]
        elif block["type"] == "thinking":
            empty = {"thinking": "", "signature": ""}
            deltas = [{"type": f"{name}_delta", name: block[name]} for name in empty]
        else:
            empty, text = {"input": {}}, json.dumps(block["input"])
            deltas = [{"type": "input_json_delta", "partial_json": half} for half in _halves(text)]
        yield {"type": "content_block_start", "index": index, "content_block": block | empty}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": whole["stop_reason"], "stop_sequence": None},
        "usage": {"output_tokens": whole["usage"]["output_tokens"]},
    }
    yield {"type": "message_stop"}


def _chat(whole, request):
    base = {name: whole[name] for name in ("id", "created", "model")} | {"object": "chat.completion.chunk"}
    choice = whole["choices"][0]

    def chunk(delta, finish=None):
        return base | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    yield chunk({"role": "assistant"})
    yield from (chunk({"content": half}) for half in _halves(choice["message"]["content"] or "") if half)
    for index, call in enumerate(choice["message"].get("tool_calls", [])):
        first, second = _halves(call["function"]["arguments"])
        yield chunk(
            {"tool_calls": [call | {"index": index, "function": call["function"] | {"arguments": first}}]}
        )
        yield chunk({"tool_calls": [{"index": index, "function": {"arguments": second}}]})
    yield chunk({}, choice["finish_reason"])
    if (request.get("stream_options") or {}).get("include_usage"):
        yield base | {"choices": [], "usage": whole["usage"]}
    yield "[DONE]"


def _responses(whole, request):
    opening = whole | {"status": "in_progress", "output": [], "usage": None}
    events = [{"type": "response.created", "response": opening}]
    for index, item in enumerate(whole["output"]):
        where = {"output_index": index, "item_id": item["id"]}
        if item["type"] == "reasoning":
            empty, kind, text = {"summary": []}, "reasoning_summary_text", item["summary"][0]["text"]
            where |= {"summary_index": 0}
        elif item["type"] == "custom_tool_call":
            empty, kind, text = {"input": ""}, "custom_tool_call_input", item["input"]
        elif item["type"] == "message":
            empty, kind, text = {"content": []}, "output_text", item["content"][0]["text"]
            where |= {"content_index": 0, "logprobs": []}
        else:
            empty, kind, text = {"arguments": ""}, "function_call_arguments", item["arguments"]
        events.append({"type": "response.output_item.added", "output_index": index, "item": item | empty})
        events += [{"type": f"response.{kind}.delta", "delta": half} | where for half in _halves(text)]
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    events.append({"type": f"response.{whole['status']}", "response": whole})
    return [event | {"sequence_number": number} for number, event in enumerate(events)]


def _gemini(whole, request):
    parts = whole["candidates"][0]["content"]["parts"]
    if parts and set(parts[0]) == {"text"}:
        first, second = _halves(parts[0]["text"])
        yield whole | {
            "candidates": [{"index": 0, "content": {"role": "model", "parts": [{"text": first}]}}],
            "usageMetadata": whole["usageMetadata"] | {"candidatesTokenCount": 1},
        }
        parts[0] = {"text": second}
    yield whole


EVENTS = {"anthropic": _anthropic, "openai": _chat, "responses": _responses, "gemini": _gemini}
