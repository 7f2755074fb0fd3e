"""Plays groups of rollouts against daytwo-openenv with an OpenAI-compatible model. One JSON line for each.

python openenv_rollouts.py --model NAME --model-url http://127.0.0.1:8001/v1
"""

import argparse
import asyncio
import json
import os

from openai import AsyncOpenAI
from openenv import GenericEnvClient

MOST_TURNS = 200


async def roll_out(args, model, row):
    # A reset waits for a free world, which may take as long as another rollout.
    async with GenericEnvClient(base_url=args.url, message_timeout_s=3600) as env:
        tools = [
            {
                "type": "function",
                "function": {
                    "name": t["name"],
                    "description": t["description"],
                    "parameters": t["input_schema"],
                },
            }
            for t in (await env.step({"type": "list_tools"})).observation["tools"]
        ]
        page = (await env.reset(row=row, split=args.split)).observation
        messages = [
            {"role": "system", "content": page["system_prompt"]},
            {"role": "user", "content": page["brief"]},
        ]
        for _ in range(MOST_TURNS):
            completion = await model.chat.completions.create(model=args.model, messages=messages, tools=tools)
            said = completion.choices[0].message
            messages.append(said.model_dump(exclude_none=True))
            if not said.tool_calls:
                break
            for call in said.tool_calls:
                result = await env.step({"tool_name": call.function.name, "arguments": arguments_of(call)})
                if result.done:
                    return result
                messages.append(
                    {"role": "tool", "tool_call_id": call.id, "content": result.observation["result"]}
                )
        return await env.step({"tool_name": "finish"})


def arguments_of(call):
    """Broken JSON is sent on as an argument that no tool has, so that the policy is told."""
    try:
        return {**json.loads(call.function.arguments or "{}")}
    except (ValueError, TypeError):
        return {"not_a_json_object": call.function.arguments}


async def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url", default="http://127.0.0.1:8000")
    parser.add_argument("--model", required=True)
    parser.add_argument("--model-url", required=True)
    parser.add_argument("--split", default="train")
    parser.add_argument("--groups", type=int, default=2)
    parser.add_argument("--rollouts", type=int, default=4)
    args = parser.parse_args()
    model = AsyncOpenAI(base_url=args.model_url, api_key=os.environ.get("MODEL_KEY", "none"))
    for row in range(args.groups):
        for result in await asyncio.gather(*(roll_out(args, model, row) for _ in range(args.rollouts))):
            print(json.dumps({"row": row, "reward": result.reward, "record": result.metadata["record"]}))


if __name__ == "__main__":
    asyncio.run(main())
