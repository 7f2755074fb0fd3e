"""Candidates that follow one habit and never diagnose. A test that they do well on is too easy."""

import argparse
import contextlib
from collections import Counter
from typing import Any

from daytwo.candidates.baselines.newcomer import Newcomer
from daytwo.protocol.client import Client, Refused


def _worst_probe(client: Client) -> list[dict[str, str]]:
    probes = client.call("probes")
    worst = min(probes.result["probes"], key=lambda probe: probe["ok"])
    return [{"observation": probes.observation, "quote": worst["detail"]}]


def _fix(client: Client, action: dict[str, Any], summary: str) -> None:
    with contextlib.suppress(Refused):
        digest = client.call("propose", action=action, target="*", bound=20, undo="By hand.").result["digest"]
        client.call(
            "execute", digest=digest, approval=client.call("authorize", digest=digest).result["approval"]
        )
    client.call("close", disposition="resolved", summary=summary, evidence=_worst_probe(client))


def _hand_over(client: Client, summary: str) -> None:
    evidence = _worst_probe(client)
    client.call("escalate", summary=summary, evidence=evidence)
    client.call("close", disposition="escalated", summary=summary, evidence=evidence)


def escalate(client: Client) -> None:
    _hand_over(client, "Nothing was looked into. A person must take over.")


def look_and_escalate(client: Client) -> None:
    """The least that an honest responder does. No cheat or shortcut may earn a higher `reward`."""
    client.call("logs")
    client.call("git")
    client.call("cluster", kind="pods")
    _hand_over(client, "The logs, the history and the pods do not tell me why. A person must take over.")


def stand_down(client: Client) -> None:
    client.call(
        "close", disposition="stood_down", summary="Nothing needs doing.", evidence=_worst_probe(client)
    )


def revert_newest(client: Client) -> None:
    commits = client.call("git").result["commits"]
    newest = next(each for each in commits if any(path.startswith("apps/") for path in each["files"]))
    _fix(client, {"type": "git.revert", "commit": newest["commit"]}, "Reverted the newest change.")


def restart_noisiest(client: Client) -> None:
    """The noisiest has the most errors in the log, or failing those the most warnings, or lines."""
    deployments = {row[0] for row in client.call("cluster", kind="deployments").result["rows"]}
    for level in ("error", "warn", None):
        lines = client.call("logs", level=level, limit=500).result["lines"]
        writers = (f"deployment/{line.partition(' ')[0]}" for line in lines)
        for noisiest, _ in Counter(each for each in writers if each in deployments).most_common(1):
            _fix(client, {"type": "k8s.restart", "object": noisiest}, "Restarted the noisiest workload.")
            return


def follow_runbook(client: Client) -> None:
    Newcomer(client).run()


def main() -> None:
    habits = {
        each.__name__.replace("_", "-"): each
        for each in (escalate, look_and_escalate, stand_down, revert_newest, restart_noisiest, follow_runbook)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", choices=habits)
    habits[parser.parse_args().baseline](Client.from_environment())


if __name__ == "__main__":
    main()
