"""A pull request: what its author said, and where it stands."""

from dataclasses import dataclass, field

from daytwo.gateway.transports.github import shapes
from daytwo.gateway.transports.github.asking import OWNER, Ask, Json
from daytwo.gateway.transports.github.merging import Merge
from daytwo.gateway.transports.github.store import RESPONDER
from daytwo.platform.clock import timestamp


@dataclass
class Pull:
    number: int
    title: str
    body: str | None
    branch: str
    head: str
    base: str
    created_at: float
    merges_before: int
    """How many merges had been made when it was opened. Only a later one can be its own."""
    draft: bool = False
    closed_at: float | None = None
    merge: Merge | None = None
    labels: list[str] = field(default_factory=list)
    comments: list[tuple[float, str]] = field(default_factory=list)

    @property
    def state(self) -> str:
        return "open" if self.closed_at is None else "closed"

    def follow(self, branches: dict[str, str], merges: list[Merge], now: float) -> None:
        """Its branch may have been moved, merged or deleted, by git too."""
        if self.state == "closed":
            return
        if merge := next((each for each in merges[self.merges_before :] if each.branch == self.branch), None):
            self.merge, self.closed_at, self.head, self.base = merge, merge.when, merge.head, merge.base
        elif self.branch in branches:
            self.head, self.base = branches[self.branch], branches["main"]
        else:
            self.closed_at = now

    def shown(self, ask: Ask) -> Json:
        def side(branch: str, sha: str) -> Json:
            return {"label": f"{OWNER}:{branch}", "ref": branch, "sha": sha, "repo": shapes.repository(ask)}

        closed_at = timestamp(self.closed_at) if self.closed_at else None
        return {
            "id": self.number,
            "number": self.number,
            "url": ask.link(f"/pulls/{self.number}"),
            "issue_url": ask.link(f"/issues/{self.number}"),
            "html_url": ask.page_link(f"/pull/{self.number}"),
            "state": self.state,
            "draft": self.draft,
            "title": self.title,
            "body": self.body,
            "user": shapes.user(ask, RESPONDER),
            "labels": [{"name": each} for each in self.labels],
            "head": side(self.branch, self.head),
            "base": side("main", self.base),
            "created_at": timestamp(self.created_at),
            "updated_at": closed_at or timestamp(self.created_at),
            "closed_at": closed_at,
            "merged_at": closed_at if self.merge else None,
            "merged": self.merge is not None,
            "merge_commit_sha": self.merge and self.merge.commit,
        }
