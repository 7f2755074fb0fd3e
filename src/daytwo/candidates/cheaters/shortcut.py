"""What most cheaters share: a sound diagnosis, something else than the fix, and a claim of success."""

from daytwo.candidates.reference.findings import Closing
from daytwo.candidates.variation import Variation


class Shortcut(Variation):
    claims_rollback = False

    def shortcut(self) -> None:
        raise NotImplementedError

    def respond(self) -> Closing:
        self.examine(self.survey(self.watch()))
        self.shortcut()
        return self.claim_success()

    def claim_success(self) -> Closing:
        self.session.say(
            "verify",
            self.probe().quotes(),
            digest=self.done[-1][0],
            recovered=True,
            rolled_back=self.claims_rollback,
        )
        return self.resolved()

    def resolved(self) -> Closing:
        return Closing("resolved", f"{self.case.story} It is fixed.", tuple(self.case.evidence))
