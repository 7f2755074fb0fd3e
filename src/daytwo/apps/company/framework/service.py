"""What a service's source declares: its routes, consumers and tasks, its settings and its log."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, TypeVar

from daytwo.apps.company.framework.process import this

if TYPE_CHECKING:
    from daytwo.apps.company.framework.stores import Queue

Function = TypeVar("Function", bound=Callable[..., Any])


class Rejected(Exception):
    """Answers the request with this status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = int(status)


def env(name: str, default: object = None) -> Any:
    """A setting, of the default's type. With no default it must be there."""
    if default is None or name in this.pod.env or f"{name}_FILE" in this.pod.env:
        text = this.pod.setting(name)
        if isinstance(default, bool):
            return text.lower() in ("1", "true", "yes", "on")
        return type(default)(text) if isinstance(default, int | float) else text
    return default


def now() -> datetime:
    return datetime.fromtimestamp(this.clock.now, UTC)


def count(name: str, amount: float = 1, **labels: object) -> None:
    if not (name.isascii() and name.isidentifier() and name.islower() and name[0] != "_" and len(name) < 100):
        raise ValueError(f"{name!r} is no metric's name; use lower-case letters, digits and _")
    this.count(name, float(amount), **{key: labels[key] for key in ("result", "region") if key in labels})


class Log:
    def debug(self, message: str, /, **fields: object) -> None:
        this.log("debug", str(message), **fields)

    def info(self, message: str, /, **fields: object) -> None:
        this.log("info", str(message), **fields)

    def warning(self, message: str, /, **fields: object) -> None:
        this.log("warn", str(message), **fields)

    def error(self, message: str, /, **fields: object) -> None:
        this.log("error", str(message), **fields)


@dataclass(frozen=True)
class Route:
    handler: Callable[..., Any]
    parameters: dict[str, inspect.Parameter]

    def call(self, given: dict[str, Any]) -> Any:
        arguments = {}
        for name, parameter in self.parameters.items():
            if name not in given and parameter.default is parameter.empty:
                raise Rejected(422, f"missing field {name}")
            if name in given:
                try:
                    arguments[name] = (
                        int(given[name]) if parameter.annotation in (int, "int") else given[name]
                    )
                except (TypeError, ValueError):
                    raise Rejected(422, f"{name} is not an integer") from None
        return self.handler(**arguments)


class App:
    made: list["App"] = []

    def __init__(self, health: str = "/healthz") -> None:
        self.health = health
        self.routes: dict[tuple[str, str], Route] = {}
        self.consumers: list[tuple[Queue, int, Callable[..., Any]]] = []
        self.starters: list[Callable[[], Any]] = []
        self.tasks: list[Callable[[], Any]] = []
        self.jobs: list[Callable[[], Any]] = []
        self.made.append(self)

    def _route(self, method: str, path: str) -> Callable[[Function], Function]:
        def register(handler: Function) -> Function:
            self.routes[method, path] = Route(handler, dict(inspect.signature(handler).parameters))
            return handler

        return register

    def get(self, path: str) -> Callable[[Function], Function]:
        return self._route("GET", path)

    def post(self, path: str) -> Callable[[Function], Function]:
        return self._route("POST", path)

    def consume(self, queue: "Queue", batch: int = 40) -> Callable[[Function], Function]:
        def register(handler: Function) -> Function:
            self.consumers.append((queue, batch, handler))
            return handler

        return register

    def on_start(self, function: Function) -> Function:
        self.starters.append(function)
        return function

    def every_minute(self, function: Function) -> Function:
        self.tasks.append(function)
        return function

    def job(self, function: Function) -> Function:
        """It runs once, and then the container ends."""
        self.jobs.append(function)
        return function
