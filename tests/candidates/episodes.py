"""Runs a candidate through one real episode, with a scripted model on loopback."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from daytwo import api
from daytwo.record import folder as files
from daytwo.record.scorecard import Scorecard
from tests.llm.provider_server import Reply

HAND_OVER = {"disposition": "escalated", "summary": "Handing over."}
SHORT_SHIFT = "g1-level3-8f76330d99ad/scanner-not-missing-image"
"""Two pages, of which the first needs nothing done."""


@dataclass(frozen=True)
class Played:
    card: Scorecard
    folder: Path

    def entries(self, kind):
        return [entry.body for entry in files.read_record(self.folder).entries if entry.body.kind == kind]

    @property
    def tools(self):
        return [call.tool for call in self.entries("call") if call.status == 200]

    @property
    def log(self):
        return (self.folder / files.CANDIDATE_LOG).read_text()

    def printed(self, mark):
        found = [
            json.loads(line.removeprefix(mark)) for line in self.log.splitlines() if line.startswith(mark)
        ]
        assert found, self.log[-3000:]
        return found[-1]


def play(tmp_path, incident="bad-deploy", **options):
    only = api.episodes(only=incident)[0]
    run = api.run(only=only, seed=1, out=tmp_path / "run", timeout=600, **options)
    return Played(run.scorecards[0], files.episode_folders(run.path)[0])


def offered_as(request, tool):
    """The tool as the model is shown it, under whatever prefix the agent gives it."""
    prefixed = [each for each in request.tools if re.search(rf"daytwo[._]+{tool}$", each.get("name", ""))]
    (found,) = prefixed or [each for each in request.tools if each.get("name") == tool]
    return found


def calling(tool, **arguments):
    """A model's turn that calls this tool."""
    return lambda request: Reply(tool_calls=((offered_as(request, tool)["name"], arguments),))
