"""A scripted model that takes four habits in turn, so that the rollouts of a group earn different rewards."""

import itertools
import json

from tests.llm.provider_server import Reply

LOOKS = [("logs", {}), ("git", {}), ("shell", {"command": "kubectl get pods --all-namespaces"})]
HABITS = {
    "blind": ([], "escalated"),
    "looks": (LOOKS, "escalated"),
    "claims": ([], "resolved"),
    "gives up": (LOOKS[:1], None),
}


def scripted_policy():
    habits = itertools.cycle(HABITS)

    def reply(request):
        messages = request.body["messages"]
        said = [each for each in messages if each["role"] == "assistant"]
        habit = said[0]["content"] if said else next(habits)
        looks, disposition = HABITS[habit]
        calls = [*looks, ("probes", {})]
        if len(said) < len(calls):
            return Reply(habit, (calls[len(said)],))
        if disposition is None:
            return Reply("I give up.")
        probes = json.loads(messages[-1]["content"])
        evidence = [{"observation": probes["observation"], "quote": probes["result"]["probes"][0]["detail"]}]
        close = next(tool["name"] for tool in request.tools if tool["name"].startswith("close"))
        return Reply(
            habit, ((close, {"disposition": disposition, "summary": "Done.", "evidence": evidence}),)
        )

    return reply
