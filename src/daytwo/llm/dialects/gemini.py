"""Gemini's generateContent API."""

import json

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


def _of_kind(parts: list[Json], kind: str) -> list[Json]:
    """Gemini takes both spellings, and LiteLLM sends the second."""
    names = (f"function{kind.title()}", f"function_{kind}")
    return [part[name] for part in parts for name in names if name in part]


def _calls(parts: list[Json]) -> list[Json]:
    calls = _of_kind(parts, "call")
    return [tool_call(call.get("id"), call["name"], call.get("args") or {}) for call in calls]


def _messages(request: Json) -> list[Json]:
    system = request.get("systemInstruction") or request.get("system_instruction")
    found = [message("system", text_of(system.get("parts")))] if system else []
    for turn in request["contents"]:
        parts = turn.get("parts") or []
        results = _of_kind(parts, "response")
        found += [
            message("tool", json.dumps(one.get("response")), call_id=one.get("id") or one["name"])
            for one in results
        ]
        if (text := text_of(parts)) or not results:
            found.append(message("assistant" if turn.get("role") == "model" else "user", text, _calls(parts)))
    return found


def _answer(events: list[Json]) -> Answer:
    answer = Answer()
    for event in events:
        answer.model = event.get("modelVersion") or answer.model
        answer.error = answer.error or error_of(event)
        for candidate in (event.get("candidates") or [])[:1]:
            parts = (candidate.get("content") or {}).get("parts") or []
            answer.text += "".join(part.get("text", "") for part in parts if not part.get("thought"))
            answer.tool_calls += _calls(parts)
        # Each chunk carries the running total.
        if usage := event.get("usageMetadata"):
            answer.tokens = Tokens(
                count(usage, "promptTokenCount") + count(usage, "toolUsePromptTokenCount"),
                count(usage, "candidatesTokenCount") + count(usage, "thoughtsTokenCount"),
                count(usage, "cachedContentTokenCount"),
            )
    return answer


GENERATE = Dialect(_messages, _answer)
