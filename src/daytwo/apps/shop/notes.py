"""The shop's services log a customer's note with whatever they do for that customer."""

from daytwo.apps.program import Program
from daytwo.platform.node.pod import Pod


class LogsNotes(Program):
    def __init__(self, pod: Pod) -> None:
        super().__init__(pod)
        self._note = ""
        self.log = self._log_with_note

    def _log_with_note(self, level: str, message: str, **fields: object) -> None:
        self.telemetry.log(level, message, **fields | ({"note": self._note} if self._note else {}))
