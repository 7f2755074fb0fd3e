"""Drive one episode call by call, as a training loop would, and read the result back.

python examples/python_api.py [RUN_DIR]
"""

import json
import sys

from daytwo import api


def policy(brief, history):
    """Your model goes here. This one reads the alerts and the probes, then hands over to a person."""
    if len(history) < 2:
        return ("alerts", "probes")[len(history)], {}
    evidence = [{"observation": seen.observation, "quote": json.dumps(seen.result)[:80]} for seen in history]
    return "close", {"disposition": "escalated", "summary": "Checkouts are failing.", "evidence": evidence}


def main(out=None):
    with api.open_episode("bad-deploy", seed=7, out=out) as episode:
        history, tool = [], None
        while tool != "close":
            tool, arguments = policy(episode.brief, history)
            history.append(episode.call(tool, **arguments))
        card = episode.finish()
    print(f"{card.id}: {card.outcome}, passed {card.passed}, right call {card.right_call}")
    if out:
        print(f"{len(api.load(out).scorecards)} episode in {out}")


if __name__ == "__main__":
    main(*sys.argv[1:])
