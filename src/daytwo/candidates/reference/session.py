"""The responder's line to the gateway. It keeps the notices, and knows which sources are down."""

from collections.abc import Iterable
from dataclasses import asdict
from importlib import resources
from typing import Any

from daytwo.candidates.reference.findings import Hypothesis, Quote
from daytwo.protocol.client import Client, Refused, Reply

Look = tuple[str, dict[str, Any]]
"""A look tool and its arguments."""


class Session:
    def __init__(self, client: Client) -> None:
        self.client = client
        self.notices: list[str] = []
        self.gaps: set[str] = set()

    def call(self, tool: str, /, **arguments: Any) -> Reply:
        try:
            reply = self.client.call(tool, **arguments)
        except Refused as refusal:
            if refusal.code == "source_unavailable":
                self.gaps.add(arguments.get("tool", tool))
            raise
        self.notices += reply.result.get("notices", [])
        return reply

    def say(self, tool: str, evidence: Iterable[Quote], /, **arguments: Any) -> Reply:
        return self.call(tool, evidence=[asdict(quote) for quote in dict.fromkeys(evidence)], **arguments)

    def test(self, rivals: list[Hypothesis], look: Look) -> Reply:
        """Puts the rivals and their predictions on record, and only then looks."""
        self.call("hypothesize", hypotheses=[{"id": each.id, "cause": asdict(each.cause)} for each in rivals])
        predictions = [{"hypothesis": each.id, "expect": each.expect} for each in rivals]
        return self.call("test", predictions=predictions, tool=look[0], arguments=look[1])

    def every_row(self, statement: str) -> list[list[Any]]:
        """One reply holds about a thousand short rows, and a long shift has more orders."""
        reply = self.call("sql", query=statement)
        if _is_whole(reply):
            return list(reply.result["rows"])
        found: list[list[Any]] = []
        ordered = f"SELECT * FROM ({statement.strip().removesuffix(';')}) AS q ORDER BY q::text"
        while True:
            reply = self.call("sql", query=f"{ordered} OFFSET {len(found)}")
            found += reply.result["rows"]
            if _is_whole(reply) or not reply.result["rows"]:
                return found

    def errors_of(self, service: str) -> Look:
        """A service's newest errors: its log lines, or else its failed spans."""
        if "logs" in self.gaps:
            return "traces", {"service": service, "errors_only": True, "limit": 5}
        return "logs", {"service": service, "level": "error", "limit": 8}


def _is_whole(reply: Reply) -> bool:
    return not (reply.cut or reply.result.get("more"))


def query(name: str) -> str:
    return resources.files(__package__).joinpath("queries", f"{name}.sql").read_text()


def rows(reply: Reply) -> list[dict[str, Any]]:
    return [dict(zip(reply.result["columns"], row, strict=True)) for row in reply.result["rows"]]
