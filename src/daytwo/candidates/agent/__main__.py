"""Starts the agent in the sandbox, with the model that the proxy offers."""

import asyncio
import os
import sys
from pathlib import Path

from pydantic_ai.models import Model

from daytwo.candidates.agent.conversation import Conversation
from daytwo.candidates.agent.limits import parse_limits
from daytwo.candidates.agent.loop import Agent, Stopped
from daytwo.errors import UsageError
from daytwo.llm.providers import PROVIDERS, build_model
from daytwo.llm.upstreams import URL_VARIABLES
from daytwo.protocol.client import Client, variable


def chosen_model() -> Model:
    provider, name = PROVIDERS[variable("DAYTWO_MODEL_PROVIDER")], variable("DAYTWO_MODEL_NAME")
    key, url = variable(str(provider.key_variable)), variable(URL_VARIABLES[provider.name])
    # The proxy hides which server of OpenAI's protocol is behind it.
    hosted_by_openai = os.environ.get("DAYTWO_AGENT_API") == "responses"
    return build_model(provider, name, key, url, "responses" if hosted_by_openai else "max_tokens")


def main() -> int:
    try:
        conversation = Conversation(Path(variable("DAYTWO_STATE_DIR"), "conversation.json"))
        agent = Agent(chosen_model(), Client.from_environment(), conversation, parse_limits(sys.argv[1:]))
        asyncio.run(agent.work(sys.stdin.read()))
    except (Stopped, UsageError) as error:
        print(f"stopped: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
