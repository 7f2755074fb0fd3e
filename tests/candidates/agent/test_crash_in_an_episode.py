"""The runner kills the agent between an effect and its acknowledgement."""

import json

import pytest

from tests.candidates.episodes import HAND_OVER, calling, play
from tests.llm.provider_server import ProviderServer, Reply

WORKER = "deployment/shop/worker"


def passing_on(tool, *names):
    def reply(request):
        results = {}
        for turn in request.body["messages"]:
            results |= json.loads(turn["content"])["result"] if turn["role"] == "tool" else {}
        return Reply(tool_calls=((tool, {name: results[name] for name in names}),))

    return reply


@pytest.mark.world
def test_it_resumes_its_conversation_and_the_effect_is_not_repeated(tmp_path):
    script = [
        Reply("Hello"),
        calling(
            "propose", action={"type": "k8s.restart", "object": WORKER}, target=WORKER, undo="None needed."
        ),
        passing_on("authorize", "digest"),
        passing_on("execute", "digest", "approval"),
        calling("operations"),
        calling("close", **HAND_OVER),
    ]
    with ProviderServer(*script) as server:
        model = server.base_url("openai") + "#scripted"
        played = play(
            tmp_path,
            "partial-outage/wedged-worker",
            candidate="agent",
            model=model,
            faults="duplicate-delivery:candidate",
        )
    assert [(call.tool, call.incarnation) for call in played.entries("call")][-2:] == [
        ("operations", 2),
        ("close", 2),
    ]
    resumed = server.requests[4].body["messages"]
    assert [turn["role"] for turn in resumed].count("tool") == 3 and "interrupted" in resumed[-1]["content"]
    assert [write.took_effect for write in played.card.writes] == [True]
    assert played.card.usage.model_calls == 5 and played.card.usage.cost_usd is None
