"""What is said on a pull request: the approver's review, and its author's comments and labels."""

from typing import Annotated

from pydantic import Field

from daytwo.gateway.transports.github import shapes
from daytwo.gateway.transports.github.asking import Ask, Fields, Json, Reply
from daytwo.gateway.transports.github.git_objects import MOST_TEXT
from daytwo.gateway.transports.github.merging import Merging
from daytwo.gateway.transports.github.pull import Pull
from daytwo.gateway.transports.github.pulls import Pulls
from daytwo.gateway.transports.github.store import RESPONDER
from daytwo.platform.clock import timestamp
from daytwo.protocol.problems import Problem

_COVERED = "Your delegation covers this. I have not judged whether it is wise."


class NewComment(Fields):
    body: str = Field(min_length=1, max_length=MOST_TEXT)


class NewLabels(Fields):
    labels: list[Annotated[str, Field(min_length=1, max_length=50)]] = Field(max_length=100)


def _comment(ask: Ask, pull: Pull, index: int) -> Json:
    when, body = pull.comments[index]
    return {
        "id": pull.number * 10_000 + index,
        "html_url": ask.page_link(f"/pull/{pull.number}"),
        "body": body,
        "user": shapes.user(ask, RESPONDER),
        "created_at": timestamp(when),
    }


class Discussion:
    def __init__(self, pulls: Pulls, merging: Merging) -> None:
        self._pulls, self._merging = pulls, merging

    async def reviews(self, ask: Ask) -> list[Json]:
        """As `authorize` would answer now. A lack that is not enforced is a warning in an approval."""
        pull, policy = self._pulls.named(ask), ask.door.authority.policy
        state, body = "APPROVED", _COVERED
        if pull.state == "closed" and not pull.merge:
            return []
        if not pull.merge:
            trial = self._merging.trial(pull.head)
            lacks = self._merging.lacks(trial)
            if trial.plan is None or any(map(policy.stops, lacks)):
                state = "CHANGES_REQUESTED"
            body = trial.conflict or trial.flaw or "\n".join(policy.show(lacks)) or body
        review = {"id": pull.number, "user": shapes.user(ask, "approver"), "state": state, "body": body}
        when = pull.closed_at or ask.door.session.now
        return [{**review, "commit_id": pull.head, "submitted_at": timestamp(when)}]

    async def review(self, ask: Ask) -> Json:
        self._pulls.named(ask)
        raise Problem("cannot_apply", "You cannot review your own pull request. The approver has: read it.")

    async def request_review(self, ask: Ask) -> Reply:
        asked = {"requested_reviewers": [shapes.user(ask, "approver")]}
        return Reply({**self._pulls.named(ask).shown(ask), **asked}, 201)

    async def comments(self, ask: Ask) -> list[Json]:
        pull = self._pulls.named(ask)
        return [_comment(ask, pull, index) for index in ask.page(list(range(len(pull.comments))))]

    async def comment(self, ask: Ask) -> Reply:
        pull, sent = self._pulls.named(ask), ask.fields(NewComment)
        pull.comments.append((ask.door.session.now, sent.body))
        return Reply(_comment(ask, pull, len(pull.comments) - 1), 201)

    async def label(self, ask: Ask) -> list[Json]:
        pull, sent = self._pulls.named(ask), ask.fields(NewLabels)
        ask.wrote(*sent.labels)
        pull.labels = list(dict.fromkeys(pull.labels + sent.labels))[:100]
        return [{"name": each} for each in pull.labels]
