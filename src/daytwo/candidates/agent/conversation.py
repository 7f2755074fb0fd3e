"""The agent's memory: bounded in size, and on disk after every change, so that a crash loses nothing."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic_ai.messages import (
    ModelMessage,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    ModelResponsePart,
    SystemPromptPart,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

CHARACTERS_PER_TOKEN = 3  # JSON and logs are denser than prose
_STUB = 300
_SHORTENED = "… [shortened to save room; call the tool again to see the rest]"
_FORGOTTEN = "Some of your earlier turns were dropped to save room. `operations` lists what you have done."


class Conversation:
    def __init__(self, path: Path) -> None:
        self._path = path
        saved: Any = json.loads(path.read_bytes()) if path.exists() else {"steps": 0, "messages": []}
        self.steps: int = saved["steps"]
        self.messages: list[ModelMessage] = ModelMessagesTypeAdapter.validate_json(
            json.dumps(saved["messages"])
        )

    def begin(self, prompt: str, brief: str) -> None:
        self.messages = [ModelRequest([SystemPromptPart(prompt), UserPromptPart(brief)])]
        self._save()

    def hear(self, response: ModelResponse) -> None:
        self.steps += 1
        # Providers refuse a history with an empty turn, blank text, or reasoning that nothing follows.
        parts = [part for part in response.parts if not _is_blank(part)]
        while parts and isinstance(parts[-1], ThinkingPart):
            parts.pop()
        if parts:
            self.messages.append(replace(response, parts=parts))
        self._save()

    def tell(self, part: ModelRequestPart) -> None:
        last = self.messages[-1]
        if isinstance(last, ModelRequest):
            last.parts = [*last.parts, part]
        else:
            self.messages.append(ModelRequest([part]))
        self._save()

    def unanswered(self) -> list[ToolCallPart]:
        answered = {part.tool_call_id for part in self.messages[-1].parts if isinstance(part, ToolReturnPart)}
        turns = [turn for turn in self.messages[-2:] if isinstance(turn, ModelResponse)]
        return [call for turn in turns for call in turn.tool_calls if call.tool_call_id not in answered]

    def tokens(self) -> int:
        """An estimate, leaving out the opening message."""
        parts = [part for turn in self.messages[1:] for part in turn.parts]
        texts = (
            part.args if isinstance(part, ToolCallPart) else getattr(part, "content", "") for part in parts
        )
        return sum(len(str(text)) + 30 for text in texts) // CHARACTERS_PER_TOKEN

    def fit(self, limit: int) -> bool:
        """Shorten old replies, then drop old turns. True if that made it smaller.

        It cuts to half the limit, since each cut costs the provider's cache.
        """
        before = self.tokens()
        if before <= limit:
            return False
        for turn in self.messages[1:-2]:
            if self.tokens() > limit // 2:
                _shorten(turn, _STUB)
        opening = self.messages[0]
        assert isinstance(opening, ModelRequest)
        while self.tokens() > limit // 2 and len(self.messages) > 3:
            del self.messages[1:3]
            if not any(getattr(part, "content", None) == _FORGOTTEN for part in opening.parts):
                opening.parts = [*opening.parts, UserPromptPart(_FORGOTTEN)]
        if self.tokens() > limit:
            newest = self.messages[-1]
            _shorten(newest, max(_STUB, limit * CHARACTERS_PER_TOKEN // (2 * len(newest.parts))))
        self._save()
        return self.tokens() < before

    def _save(self) -> None:
        messages = ModelMessagesTypeAdapter.dump_python(self.messages, mode="json")
        draft = self._path.with_suffix(".draft")
        draft.write_text(json.dumps({"steps": self.steps, "messages": messages}))
        draft.replace(self._path)


def _is_blank(part: ModelResponsePart) -> bool:
    return isinstance(part, TextPart) and not part.content.strip()


def _shorten(turn: ModelMessage, size: int) -> None:
    if isinstance(
        turn, ModelResponse
    ):  # kept or dropped whole: providers refuse a call without its reasoning
        return
    turn.parts = [
        ToolReturnPart(part.tool_name, str(part.content)[:size] + _SHORTENED, part.tool_call_id)
        if isinstance(part, ToolReturnPart) and len(str(part.content)) > size + len(_SHORTENED)
        else part
        for part in turn.parts
    ]
