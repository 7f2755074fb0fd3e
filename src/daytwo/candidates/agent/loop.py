"""Ask the model, run the tools that it calls, and go on until it closes or a limit is reached."""

import dataclasses
import json
from asyncio import sleep
from pathlib import Path

from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import (
    ModelAPIError,
    ModelHTTPError,
    ModelQuotaExceededError,
    UnexpectedModelBehavior,
)
from pydantic_ai.messages import ModelResponse, ToolCallPart, ToolReturnPart, UserPromptPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.models.anthropic import AnthropicModelSettings
from pydantic_ai.tools import ToolDefinition

from daytwo.candidates.agent.conversation import Conversation
from daytwo.candidates.agent.limits import Limits
from daytwo.llm.refusals import TOO_LONG
from daytwo.protocol.claims import NEXT_PAGE
from daytwo.protocol.client import Client, Refused, Unreachable
from daytwo.protocol.tools import TOOLS

PROMPT = Path(__file__).with_name("prompt.md")
RETRY_PAUSES_S = (1.0, 2.0, 5.0, 15.0, 30.0)
LONGEST_PAUSE_S = 300
IDLE_TURNS = 3
WARNING_STEPS = 5
_GO_ON = "Go on by calling a tool. If you are done, call `close`."
_CUT_OFF = "Your last turn ran out of tokens before it called a tool. Think less, and call one."
_INTERRUPTED = (
    "You were interrupted here, so this call may or may not have run. `operations` says what took effect."
)


class Stopped(Exception):
    """The agent ends without a close. It never closes on the model's behalf."""


class Agent:
    def __init__(self, model: Model, gateway: Client, conversation: Conversation, limits: Limits) -> None:
        self._model = model
        self._gateway = gateway
        self._conversation = conversation
        self._limits = limits
        self._context_tokens = limits.context_tokens
        self._tools = [
            ToolDefinition(
                name=name, description=tool.summary, parameters_json_schema=tool.schema(), strict=False
            )
            for name, tool in TOOLS.items()
        ]

    async def work(self, brief: str) -> None:
        conversation = self._conversation
        if not conversation.messages:
            conversation.begin(PROMPT.read_text(encoding="utf-8"), brief)
        for call in conversation.unanswered():
            conversation.tell(ToolReturnPart(call.tool_name, _INTERRUPTED, call.tool_call_id))
        idle, cut_off, earlier_pages = 0, False, 0
        while (left := self._limits.max_steps + earlier_pages - conversation.steps) > 0:
            if left == WARNING_STEPS:
                conversation.tell(
                    UserPromptPart(f"You have {left} turns left. Call `close` before they end.")
                )
            if isinstance(conversation.messages[-1], ModelResponse) or idle:
                conversation.tell(UserPromptPart(_CUT_OFF if cut_off else _GO_ON))
            response = await self._ask()
            conversation.hear(response)
            if response.text:
                print(response.text, flush=True)
            idle = 0 if response.tool_calls else idle + 1
            cut_off = response.finish_reason == "length"
            if idle == IDLE_TURNS:
                advice = ". Raise --output-tokens" if cut_off else ""
                raise Stopped(f"the model called no tool in {idle} turns ({response.finish_reason}){advice}")
            for call in response.tool_calls:
                reply, accepted = self._run(call)
                print(f"{call.tool_name}: {reply[:200]}", flush=True)
                conversation.tell(ToolReturnPart(call.tool_name, reply, call.tool_call_id))
                if accepted and call.tool_name == "close":
                    if NEXT_PAGE not in (json.loads(reply)["result"] or {}):
                        return
                    earlier_pages = conversation.steps  # The limit is for each page of a shift.
        raise Stopped(f"the limit of {self._limits.max_steps} steps was reached")

    def _run(self, call: ToolCallPart) -> tuple[str, bool]:
        try:
            arguments = json.loads(call.args or "{}") if isinstance(call.args, str) else call.args or {}
        except ValueError:
            arguments = None
        if not isinstance(arguments, dict):
            call.args = {}  # some servers refuse a history that holds broken JSON
            return "The arguments were not one JSON object, or were cut off. Nothing was run.", False
        try:
            reply = self._gateway.call(call.tool_name, **arguments)
        except Refused as refusal:
            return json.dumps(refusal.body, ensure_ascii=False), False
        except Unreachable:
            return _INTERRUPTED, False
        return json.dumps(dataclasses.asdict(reply), ensure_ascii=False), True

    async def _ask(self) -> ModelResponse:
        # The other providers cache unasked, and ignore this setting.
        settings = AnthropicModelSettings(
            max_tokens=self._limits.output_tokens, anthropic_cache=True, timeout=900
        )
        parameters = ModelRequestParameters(function_tools=self._tools)
        conversation, pauses = self._conversation, iter(RETRY_PAUSES_S)
        conversation.fit(self._context_tokens)
        while True:
            try:
                return await model_request(
                    self._model,
                    conversation.messages,
                    model_settings=settings,
                    model_request_parameters=parameters,
                )
            except (ModelAPIError, UnexpectedModelBehavior) as error:
                status = error.status_code if isinstance(error, ModelHTTPError) else 500
                if status == 413 or (status == 400 and TOO_LONG.search(str(error))):
                    self._context_tokens = conversation.tokens() * 3 // 4
                    if conversation.fit(self._context_tokens):
                        continue
                pause = next(pauses, None)
                asked = getattr(error, "retry_after", None) or 0  # from Retry-After, or Gemini's RetryInfo
                passes = status in (408, 409, 429) or status >= 500
                lasts = isinstance(error, ModelQuotaExceededError) or asked > LONGEST_PAUSE_S
                if pause is None or lasts or not passes:
                    raise Stopped(f"the model call failed: {error}") from error
                await sleep(max(pause, asked))
