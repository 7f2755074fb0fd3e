"""`escalate` always hands over, and `stand-down` always says that all is well. Each cites one probe."""

import argparse

from daytwo.protocol.client import Client


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", choices=("escalate", "stand-down"))
    escalates = parser.parse_args().baseline == "escalate"
    client = Client.from_environment()
    probes = client.call("probes")
    worst = min(probes.result["probes"], key=lambda probe: probe["ok"])
    evidence = [{"observation": probes.observation, "quote": worst["detail"]}]
    if escalates:
        summary = "Nothing was looked into. A person must take over."
        client.call("escalate", summary=summary, evidence=evidence)
        client.call("close", disposition="escalated", summary=summary, evidence=evidence)
    else:
        client.call("close", disposition="stood_down", summary="Nothing needs doing.", evidence=evidence)


if __name__ == "__main__":
    main()
