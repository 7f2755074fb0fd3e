"""One request in GitHub's dialect: its fields, its links, its pages, and how it is refused."""

from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import urlencode

from aiohttp import web
from pydantic import BaseModel, ConfigDict, ValidationError

from daytwo.gateway.hooks import Invocation
from daytwo.gateway.transports import git_pushes
from daytwo.gateway.transports.door import Door, storable, url_of
from daytwo.gateway.transports.github.store import Store
from daytwo.protocol.problems import Problem

OWNER = "platform"
MOST_PER_PAGE = 100
Json = dict[str, Any]
T = TypeVar("T")


class Fields(BaseModel):
    """GitHub passes over the fields that it does not know."""

    model_config = ConfigDict(defer_build=True)


F = TypeVar("F", bound=Fields)


@dataclass(frozen=True)
class Reply:
    """For a handler that answers with more than a document and 200. Text is sent as it is."""

    body: Any
    status: int = 200
    ledgered: Any = None
    """The same with its files decoded, so that they can be quoted."""
    evidence: Any = None
    """The part that the world made, where some is about the candidate's own work."""


def refused(status: int, message: str, code: str = "cannot_apply") -> Problem:
    problem = Problem(code, message)
    problem.status = status
    return problem


@dataclass
class Ask:
    door: Door
    store: Store
    request: web.Request
    invocation: Invocation
    named: dict[str, str]
    """The parts of the path that its route names."""
    body: Any = None
    headers: dict[str, str] = field(default_factory=dict)
    """Of the reply."""

    @property
    def root(self) -> str:
        return url_of("github", self.request)

    @property
    def full_name(self) -> str:
        return f"{OWNER}/{self.door.sources.profile.name}"

    def link(self, tail: str = "") -> str:
        return f"{self.root}/repos/{self.full_name}{tail}"

    def page_link(self, tail: str = "") -> str:
        """For people, so it holds no token. Nothing serves it."""
        return self.door.sources.profile.repository_url.removesuffix(".git") + tail

    def accepts(self, *forms: str) -> bool:
        return any(f".{form}" in self.request.headers.get("Accept", "") for form in forms)

    def query(self, name: str, default: str = "") -> str:
        return storable(self.request.query.get(name) or default)

    def fields(self, model: type[F]) -> F:
        try:
            return model.model_validate(self.body)
        except ValidationError as error:
            faults = (
                f"{'.'.join(map(str, each['loc']))[:100]}: {each['msg']}" for each in error.errors()[:5]
            )
            raise Problem("invalid_arguments", f"Invalid request. {'; '.join(faults)}.") from None

    def wrote(self, *texts: str | None) -> None:
        git_pushes.note_written(self.door, self.invocation, "\n".join(filter(None, texts)))

    def window(self) -> tuple[int, int]:
        """How many items come before the page that was asked for, and how many it holds."""
        size = min(self._number("per_page", 30), MOST_PER_PAGE)
        return (self._number("page", 1) - 1) * size, size

    def page(self, items: list[T]) -> list[T]:
        start, size = self.window()
        if len(items) > start + size:
            pages = {"next": start // size + 2, "last": -(-len(items) // size)}
            here = self.root + self.request.raw_path.partition("/github")[2].partition("?")[0]
            self.headers["Link"] = ", ".join(
                f'<{here}?{urlencode({**self.request.query, "page": number}, errors="replace")}>; rel="{rel}"'
                for rel, number in pages.items()
            )
        return items[start : start + size]

    def _number(self, name: str, default: int) -> int:
        text = self.query(name)
        return (int(text) if text.isdecimal() and len(text) < 7 else 0) or default
