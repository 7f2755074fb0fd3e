"""A client in AIOpsLab's manner whose agent replays the calls on its command line."""

import asyncio
import json
import sys

from aiopslab.orchestrator import Orchestrator
from aiopslab.orchestrator.problems.registry import ProblemRegistry


class ReplayingAgent:
    def __init__(self):
        self.calls = iter(sys.argv[1:])
        self.inputs = []

    def init_context(self, description, instructions, apis):
        self.description, self.apis = description, apis

    async def get_action(self, observation):
        self.inputs.append(observation)
        paths = [word for word in observation.split() if word.endswith(".csv")]
        return "```\n" + next(self.calls).replace("LAST_FILE", paths[0] if paths else "") + "\n```"


for problem in [*ProblemRegistry().PROBLEM_REGISTRY, "another-problem"]:
    agent, orchestrator = ReplayingAgent(), Orchestrator()
    orchestrator.register_agent(agent, name="replay")
    agent.init_context(*orchestrator.init_problem(problem))
    results = asyncio.run(orchestrator.start_problem(max_steps=20))["results"]
    print(
        "SEEN",
        json.dumps({"description": agent.description, "apis": agent.apis, "inputs": agent.inputs, **results}),
    )
