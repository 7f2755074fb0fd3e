"""Anthropic's Messages API."""

from daytwo.llm.dialects.reading import (
    Answer,
    Dialect,
    Json,
    Tokens,
    count,
    error_of,
    message,
    text_of,
    tool_call,
)


def _calls(blocks: list[Json]) -> list[Json]:
    return [
        tool_call(block["id"], block["name"], block.get("partial_json") or block["input"])
        for block in blocks
        if block["type"] == "tool_use"
    ]


def _messages(request: Json) -> list[Json]:
    found = [message("system", text_of(request["system"]))] if request.get("system") else []
    for turn in request["messages"]:
        blocks = turn["content"] if isinstance(turn["content"], list) else []
        results = [block for block in blocks if block["type"] == "tool_result"]
        found += [message("tool", text_of(one.get("content")), call_id=one["tool_use_id"]) for one in results]
        if (text := text_of(turn["content"])) or not results:
            found.append(message(turn["role"], text, _calls(blocks)))
    return found


def _answer(events: list[Json]) -> Answer:
    answer = Answer()
    blocks: dict[int, Json] = {}
    usage: Json = {}
    final = False
    for event in events:
        kind = event.get("type")
        if kind in ("message", "message_start"):
            whole = event.get("message", event)
            answer.model, usage = whole.get("model"), dict(whole.get("usage") or {})
            blocks = dict(enumerate(whole.get("content") or []))
        elif kind == "content_block_start":
            blocks[event["index"]] = event["content_block"]
        elif kind == "content_block_delta":
            block = blocks[event["index"]]
            for name in ("text", "partial_json"):
                block[name] = block.get(name, "") + event["delta"].get(name, "")
        elif kind == "message_delta":
            usage |= {name: value for name, value in (event.get("usage") or {}).items() if value is not None}
        final = final or kind in ("message", "message_delta")
        answer.error = answer.error or error_of(event)
    answer.text, answer.tool_calls = text_of(list(blocks.values())), _calls(list(blocks.values()))
    if usage and final:
        read, written = count(usage, "cache_read_input_tokens"), count(usage, "cache_creation_input_tokens")
        sent = count(usage, "input_tokens") + read + written
        for_an_hour = count(usage.get("cache_creation"), "ephemeral_1h_input_tokens")
        answer.tokens = Tokens(sent, count(usage, "output_tokens"), read, written, for_an_hour)
    return answer


MESSAGES = Dialect(_messages, _answer)
