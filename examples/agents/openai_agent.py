"""A whole model agent on the OpenAI SDK. The SDK finds daytwo's metering proxy through its usual variables.
It uses the Responses API, since the newest GPT models take tools over no other.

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
    # Left unsaid, `strict` is on, and the model must fill in every optional argument.
    {
        "type": "function",
        "name": name,
        "description": tool.summary,
        "parameters": tool.schema(),
        "strict": False,
    }
    for name, tool in TOOLS.items()
]
items = [{"role": "user", "content": sys.stdin.read()}]

for _ in range(60):
    reply = models.responses.create(model=os.environ["DAYTWO_MODEL_NAME"], input=items, tools=tools)
    items += reply.output  # whole: a call is refused without the reasoning that led to it
    calls = [item for item in reply.output if item.type == "function_call"]
    if not calls:
        break
    for call in calls:
        try:
            result = dataclasses.asdict(gateway.call(call.name, **json.loads(call.arguments)))
            if call.name == "close":
                sys.exit()
        except Refused as refusal:
            result = refusal.body
        items.append({"type": "function_call_output", "call_id": call.call_id, "output": json.dumps(result)})
