"""One episode's bill, and its transcript of model calls."""

import json
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from daytwo.llm.budget import Budget
from daytwo.llm.dialects.reading import Answer, Dialect, Json, Tokens
from daytwo.llm.upstreams import Upstream

FORMAT_VERSION = 1
MAX_TEXT = 50_000
MAX_TRANSCRIPT_BYTES = 32 * 2**20
# Neither a candidate's request nor a server's reply is bound to follow the protocol.
_MALFORMED = (AttributeError, LookupError, TypeError, ValueError, OverflowError)


@dataclass
class Usage:
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = 0.0
    """None once any call's price or size is unknown."""
    models: list[str] = field(default_factory=list)


@dataclass
class Exchange:
    """One call, filled in as its reply arrives."""

    upstream: Upstream
    dialect: Dialect
    model: str
    request: Json
    status: int | None = None
    """None until the provider answers."""
    events: list[Json] = field(default_factory=list)

    def answer(self) -> Answer:
        try:
            return self.dialect.answer(self.events)
        except _MALFORMED:
            return Answer(error="the reply does not follow the provider's protocol")


class Meter:
    def __init__(self, budget: Budget, transcript_path: Path | None) -> None:
        self.usage = Usage()
        self.secrets: set[str] = set()
        self._budget = budget
        self._path = transcript_path
        self._written = 0
        self._system_texts: set[int] = set()

    def record(self, exchange: Exchange, answer: Answer) -> None:
        billed = exchange.status is None or exchange.status < 300
        cost = self._charge(exchange, answer) if billed else 0.0
        tokens = answer.tokens or Tokens(0, 0)
        line = {
            "format_version": FORMAT_VERSION,
            "time": time.time(),
            "model": exchange.model,
            "status": exchange.status or 0,
            "request": [],
            "response": {"text": "", "tool_calls": []},
            "input_tokens": tokens.input,
            "output_tokens": tokens.output,
            "cost_usd": cost,
        }
        if self._written < MAX_TRANSCRIPT_BYTES:
            line["request"] = self._new_messages(exchange)
            line["response"] = {"text": answer.text or answer.error or "", "tool_calls": answer.tool_calls}
        if self._path:
            with self._path.open("a", encoding="utf-8") as file:
                self._written += file.write(json.dumps(self._cleaned(line)) + "\n")

    def _charge(self, exchange: Exchange, answer: Answer) -> float | None:
        usage, upstream = self.usage, exchange.upstream
        model = self._cleaned(answer.model if isinstance(answer.model, str) else exchange.model)
        # A call cut short still costs money: the budget is charged an estimate, and the bill says unknown.
        tokens = answer.tokens or Tokens(len(json.dumps(exchange.request)) // 4, len(answer.text) // 4)
        cost = upstream.cost(model, tokens)
        cost = upstream.cost(exchange.model, tokens) if cost is None else cost
        self._budget.spent_usd += cost or 0.0
        if answer.tokens:
            usage.input_tokens += tokens.input
            usage.output_tokens += tokens.output
        else:
            cost = None
        usage.model_calls += 1
        usage.cost_usd = None if cost is None or usage.cost_usd is None else usage.cost_usd + cost
        if model not in usage.models:
            usage.models.append(model)
        return cost

    def _new_messages(self, exchange: Exchange) -> list[Json]:
        """Each request repeats the conversation; keep what follows the model's last turn."""
        try:
            messages = exchange.dialect.messages(exchange.request)
        except _MALFORMED:
            return []
        last = max((at for at, turn in enumerate(messages) if turn["role"] == "assistant"), default=-1)
        new = []
        for at, turn in enumerate(messages):
            if turn["role"] != "system":
                new += [turn] if at > last else []
            elif hash(turn["text"]) not in self._system_texts:
                self._system_texts.add(hash(turn["text"]))
                new.append(turn)
        return new

    def _cleaned(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self._cleaned(name): self._cleaned(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self._cleaned(item) for item in value]
        if not isinstance(value, str):
            return value
        for secret in self.secrets:
            value = value.replace(secret, "[secret]")
        value = value.encode(errors="replace").decode()
        return (
            value
            if len(value) <= MAX_TEXT
            else f"{value[:MAX_TEXT]}\n[{len(value) - MAX_TEXT} more characters]"
        )
