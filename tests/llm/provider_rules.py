"""What the real providers refuse, as their documents and their reported errors have it.

Each rule takes a request and yields the reasons to refuse it. A model's name says whose rules hold: one that
no provider has gets only the rules of its protocol.
"""

import hashlib
import json
import re

_NO_SAMPLING = re.compile(r"claude-(opus-4-[78]|(sonnet|opus|haiku|fable)-5)")
_BINDS_THINKING = re.compile(r"claude-(sonnet|opus|haiku)-5-[5-9]")
_REASONS = re.compile(r"gpt-[5-9]|o\d")
_ALWAYS_REASONS = re.compile(r"gpt-(5\.[5-9]|[6-9])|o\d")
_TOOLS_NEED_RESPONSES = re.compile(r"gpt-(5\.[6-9]|[6-9])")
_MISTRAL_FIELDS = re.compile(
    r"model|messages|temperature|top_p|max_tokens|stream|stop|random_seed|response_format|tools|"
    r"tool_choice|presence_penalty|frequency_penalty|n|prediction|parallel_tool_calls|safe_prompt"
)
_GEMINI_KEYWORDS = re.compile(
    r"type|format|title|description|nullable|enum|maxItems|minItems|properties|required|minProperties|"
    r"maxProperties|minLength|maxLength|pattern|example|anyOf|propertyOrdering|default|items|minimum|"
    r"maximum"
)


def refusal(request):
    """The status and the message, or None for a request that the provider would take."""
    if request.model.startswith("mistral"):
        if request.protocol == "responses":
            return 404, "no Route matched with those values"
        if extra := [name for name in request.body if not _MISTRAL_FIELDS.fullmatch(name)]:
            return 422, f"extra_forbidden: body.{extra[0]}: Extra inputs are not permitted"
    if request.protocol == "openai" and re.fullmatch(r"gpt-.*-pro", request.model):
        return 404, "This model is only supported in v1/responses and not in v1/chat/completions."
    reason = next(_RULES[request.protocol](request, request.body), None)
    return reason and (400, reason)


def thinking_signature(body, messages):
    """Binds a thinking block to all that came before it."""
    return hashlib.sha256(json.dumps([body.get("system"), body.get("tools"), messages]).encode()).hexdigest()


def _nodes(schema):
    yield schema
    children = (*schema.get("properties", {}).values(), *schema.get("$defs", {}).values())
    for child in (*children, *schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
        yield from _nodes(child)


def _function(name, schema, strict=False):
    if not re.fullmatch(r"[\w-]{1,64}", name):
        yield f"Invalid tool name {name!r}."
    if schema.get("type") != "object" or {"oneOf", "anyOf", "allOf"} & set(schema):
        yield f"Invalid schema for function '{name}': the top level must be a plain object."
    for node in _nodes(schema):
        if node.get("type") == "array" and "items" not in node:
            yield f"Invalid schema for function '{name}': array schema missing items."
        if strict and "object" in node.get("type", ""):
            if node.get("additionalProperties") is not False:
                yield f"Invalid schema for function '{name}': 'additionalProperties' must be false."
            if set(node.get("required", ())) != set(node.get("properties", ())):
                yield f"Invalid schema for function '{name}': 'required' must include every property."


def _blocks(turn):
    content = turn["content"]
    return content if isinstance(content, list) else [{"type": "text", "text": content}]


def _anthropic(request, body):
    if "anthropic-version" not in request.headers or "max_tokens" not in body:
        yield "anthropic-version and max_tokens are required"
    if _NO_SAMPLING.match(request.model):
        for name in ("temperature", "top_p", "top_k"):
            if body.get(name, 1) != 1:
                yield f"`{name}` is deprecated for this model."
        if body["messages"][-1]["role"] == "assistant":
            yield "This model does not support assistant message prefill."
    for tool in body.get("tools") or ():
        if "input_schema" in tool:
            yield from _function(tool["name"], tool["input_schema"])
    if sum(bool(tool.get("strict")) for tool in request.tools) > 20:
        yield "Too many strict tools."
    is_bound = _BINDS_THINKING.match(request.model) and "drop_block" not in json.dumps(body.get("thinking"))
    awaited = set()
    for at, turn in enumerate(body["messages"]):
        blocks = _blocks(turn)
        if not blocks or any(block["type"] == "text" and not block["text"].strip() for block in blocks):
            yield f"messages.{at}: text content blocks must contain non-whitespace text"
        if blocks[-1]["type"] == "thinking":
            yield f"messages.{at}: The final block in an assistant message cannot be `thinking`."
        results = [block.get("tool_use_id") for block in blocks if block["type"] == "tool_result"]
        if set(results) != awaited or any(block["type"] != "tool_result" for block in blocks[: len(results)]):
            yield f"messages.{at}: each `tool_use` must have its `tool_result` immediately after"
        awaited = {block["id"] for block in blocks if block["type"] == "tool_use"}
        signatures = {block["signature"] for block in blocks if block["type"] == "thinking"}
        if signatures and is_bound and signatures != {thinking_signature(body, body["messages"][:at])}:
            yield f"messages.{at}: Invalid `signature`. The block is bound to a different conversation."


def _sampling(request, effort):
    reasons = effort != "none" and (effort or _ALWAYS_REASONS.match(request.model))
    if reasons and _REASONS.match(request.model) and request.body.get("temperature") not in (None, 1):
        yield "Unsupported value: 'temperature' supports only the default (1) with this model."


def _chat(request, body):
    effort = body.get("reasoning_effort")
    if _REASONS.match(request.model) and "max_tokens" in body:
        yield "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."
    if body.get("tools") and _TOOLS_NEED_RESPONSES.match(request.model) and effort != "none":
        yield (
            f"Function tools with reasoning_effort are not supported for {request.model} in "
            "/v1/chat/completions. Use /v1/responses or set reasoning_effort to 'none'."
        )
    yield from _sampling(request, effort)
    for function in (tool["function"] for tool in body.get("tools") or ()):
        yield from _function(function["name"], function["parameters"], function.get("strict"))
    awaited, before = set(), None
    for turn in body["messages"]:
        if turn["role"] == "tool":
            if turn["tool_call_id"] not in awaited:
                yield "messages with role 'tool' must be a response to a preceding message with 'tool_calls'."
            awaited.discard(turn["tool_call_id"])
        elif awaited:
            break
        else:
            awaited = {call["id"] for call in turn.get("tool_calls") or ()}
            if turn["role"] == "assistant" and not awaited and turn.get("content") is None:
                yield "An assistant message must have either content or tool_calls."
        if (before, turn["role"]) == ("tool", "user") and request.model.startswith("mistral"):
            yield "Unexpected role 'user' after role 'tool'"
        before = turn["role"]
    if awaited:
        yield "An assistant message with 'tool_calls' must be followed by a tool message for each."


def _responses(request, body):
    if (body.get("max_output_tokens") or 16) < 16:
        yield "Invalid 'max_output_tokens': integer below minimum value."
    yield from _sampling(request, (body.get("reasoning") or {}).get("effort"))
    for tool in request.tools:
        if tool["type"] == "function":
            yield from _function(tool["name"].rpartition(".")[2], tool["parameters"], tool.get("strict"))
    items = body["input"] if isinstance(body["input"], list) else []
    ids = [item.get("id") or "" for item in items]
    for at, item_id in enumerate(ids):
        # The server numbers the items of a turn in which it reasoned as rs_r7, fc_r7_0 and msg_r7.
        if not (found := re.match(r"(rs|fc|msg)_(r\d+)", item_id)):
            continue
        if found[1] != "rs" and f"rs_{found[2]}" not in ids[:at]:
            yield f"Item '{item_id}' was provided without its required 'reasoning' item: 'rs_{found[2]}'."
        if found[1] == "rs" and not re.match(rf"(fc|msg)_{found[2]}(_|$)", "".join(ids[at + 1 : at + 2])):
            yield f"Item '{item_id}' of type 'reasoning' was provided without its required following item."
    calls, outputs = (
        {item["call_id"] for item in items if item.get("type") == kind}
        for kind in ("function_call", "function_call_output")
    )
    if calls != outputs:
        yield f"No tool output, or no tool call, found for {sorted(calls ^ outputs)[0]}."


def _gemini(request, body):
    for tool in request.tools:
        for node in _nodes(tool.get("parameters") or {}):
            for keyword in (name for name in node if not _GEMINI_KEYWORDS.fullmatch(name)):
                yield f'Invalid JSON payload received. Unknown name "{keyword}" in {tool["name"]}.'
    awaited = 0
    for turn in body["contents"]:
        parts = turn.get("parts")
        if not parts:
            yield "contents.parts must not be empty."
        if sum("functionResponse" in part or "function_response" in part for part in parts) != awaited:
            yield "The number of function response parts must equal the number of function call parts."
        calls = [part for part in parts if "functionCall" in part or "function_call" in part]
        awaited = len(calls)
        is_unsigned = calls and not {"thoughtSignature", "thought_signature"} & set(calls[0])
        if is_unsigned and request.model.startswith("gemini-3"):
            yield "Function call is missing a thought_signature in functionCall parts."


_RULES = {"anthropic": _anthropic, "openai": _chat, "responses": _responses, "gemini": _gemini}
