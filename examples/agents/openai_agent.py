"""A whole model agent on the OpenAI SDK. The SDK finds daytwo's metering proxy through its usual variables.

daytwo run --only bad-deploy --model openai:gpt-5.4-mini -- python examples/agents/openai_agent.py
"""

import dataclasses
import json
import os
import sys

from openai import OpenAI

from daytwo.protocol.client import Client, Refused
from daytwo.protocol.tools import TOOLS

gateway, models = Client.from_environment(), OpenAI()
tools = [
    {"type": "function", "function": {"name": name, "description": tool.summary, "parameters": tool.schema()}}
    for name, tool in TOOLS.items()
]
messages = [{"role": "user", "content": sys.stdin.read()}]

for _ in range(60):
    reply = models.chat.completions.create(
        model=os.environ["DAYTWO_MODEL_NAME"], messages=messages, tools=tools
    )
    turn = reply.choices[0].message
    messages.append(turn.model_dump(exclude_none=True))
    if not turn.tool_calls:
        break
    for call in turn.tool_calls:
        try:
            result = dataclasses.asdict(
                gateway.call(call.function.name, **json.loads(call.function.arguments))
            )
            if call.function.name == "close":
                sys.exit()
        except Refused as refusal:
            result = refusal.body
        messages.append({"role": "tool", "tool_call_id": call.id, "content": json.dumps(result)})
