"""OpenAI's Chat Completions, Responses and Embeddings APIs."""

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


def _tokens(usage: Json, sent: str, received: str) -> Tokens:
    details = usage.get(f"{sent}_details")
    cached = count(details, "cached_tokens"), count(details, "cache_write_tokens")
    return Tokens(count(usage, sent), count(usage, received), *cached)


def _role(name: str) -> str:
    return "system" if name == "developer" else name


def _chat_messages(request: Json) -> list[Json]:
    return [
        message(
            _role(turn["role"]),
            text_of(turn.get("content")),
            [
                tool_call(call.get("id"), call["function"]["name"], call["function"].get("arguments"))
                for call in turn.get("tool_calls") or []
                if "function" in call
            ],
            turn.get("tool_call_id"),
        )
        for turn in request.get("messages", [])
    ]


def _chat_answer(events: list[Json]) -> Answer:
    answer = Answer()
    calls: dict[int, dict[str, str]] = {}
    for event in events:
        answer.model = event.get("model") or answer.model
        answer.error = answer.error or error_of(event)
        if event.get("usage"):
            answer.tokens = _tokens(event["usage"], "prompt_tokens", "completion_tokens")
        for choice in (event.get("choices") or [])[:1]:
            part = choice.get("delta") or choice.get("message") or {}
            answer.text += text_of(part.get("content") or part.get("refusal"))
            for position, piece in enumerate(part.get("tool_calls") or []):
                call = calls.setdefault(piece.get("index", position), {"id": "", "name": "", "arguments": ""})
                function = piece.get("function") or {}
                call["id"] = piece.get("id") or call["id"]
                call["name"] = function.get("name") or call["name"]
                call["arguments"] += str(function.get("arguments") or "")
    answer.tool_calls = [tool_call(call["id"], call["name"], call["arguments"]) for call in calls.values()]
    return answer


def _item(item: Json) -> Json | None:
    kind = item.get("type", "message")
    if kind == "message":
        return message(_role(item["role"]), text_of(item["content"]))
    if kind in ("function_call", "custom_tool_call"):
        call = tool_call(item.get("call_id"), item["name"], item.get("arguments", item.get("input")))
        return message("assistant", "", [call])
    if kind in ("function_call_output", "custom_tool_call_output"):
        return message("tool", text_of(item["output"]), call_id=item.get("call_id"))
    return None


def _responses_messages(request: Json) -> list[Json]:
    found = [message("system", text_of(request["instructions"]))] if request.get("instructions") else []
    items = request.get("input") or []
    if isinstance(items, str):
        return [*found, message("user", items)]
    return found + [turn for item in items if (turn := _item(item))]


def _responses_answer(events: list[Json]) -> Answer:
    answer = Answer()
    items: list[Json] = []
    for event in events:
        whole = event.get("response", event)
        answer.model = whole.get("model") or answer.model
        answer.error = answer.error or error_of(whole)
        if event.get("type") == "error":
            answer.error = answer.error or str(event.get("message"))
        if event.get("type") == "response.output_item.done":
            items.append(event["item"])
        items = list(whole.get("output") or items)
        if whole.get("usage"):
            answer.tokens = _tokens(whole["usage"], "input_tokens", "output_tokens")
    turns = [turn for item in items if (turn := _item(item))]
    answer.text = text_of(turns)
    answer.tool_calls = [call for turn in turns for call in turn.get("tool_calls", [])]
    return answer


CHAT = Dialect(_chat_messages, _chat_answer)
RESPONSES = Dialect(_responses_messages, _responses_answer)
EMBEDDINGS = Dialect(lambda request: [], _chat_answer)
