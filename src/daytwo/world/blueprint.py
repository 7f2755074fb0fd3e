"""What a world is built from: names drawn from the seed, the repository's files and its history."""

import random
import time
from collections.abc import Iterator
from pathlib import Path

import jinja2

from daytwo.shop.api import Api
from daytwo.shop.reporting import Reporting
from daytwo.shop.worker import Worker
from daytwo.world.desired import documents
from daytwo.world.images import REGISTRY, Images
from daytwo.world.repository import Repository

HERE = Path(__file__).parent
TENANTS = ("alder", "birch", "cedar", "elm", "hazel", "juniper", "larch", "maple", "rowan", "willow")
TRADES = ("books", "cycles", "foods", "games", "optics", "outdoor", "prints", "tools")
GOODS = ("mug", "lamp", "tote", "kettle", "scarf", "atlas", "easel", "compass")
DAY_S = 86_400


def render(template: Path, **values: object) -> str:
    environment = jinja2.Environment(
        undefined=jinja2.StrictUndefined, keep_trailing_newline=True, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(template.read_text()).render(registry=REGISTRY, **values)


class Blueprint:
    def __init__(self, draw: random.Random) -> None:
        self._draw = draw
        self.tenants = [f"{name}-{draw.choice(TRADES)}" for name in draw.sample(TENANTS, 4)]
        self.prices = {
            f"{good}-{draw.randint(100, 999)}": draw.randrange(900, 6000, 50)
            for good in draw.sample(GOODS, 5)
        }
        self.images = Images()
        self.versions: dict[str, str] = {}
        for name, program in (("api", Api), ("worker", Worker), ("reporting", Reporting)):
            self.versions[name] = f"{draw.randint(1, 4)}.{draw.randint(2, 30)}.{draw.randint(0, 6)}"
            self.images.publish(name, self.versions[name], program)
        self.nodes = {f"node-{letter}": 0 for letter in "abc"}
        """By name: how many GPUs it has."""
        self.secrets: dict[str, dict[str, str]] = {}
        """More Secrets for the namespace `shop`, by name."""
        self.files = {
            str(path.relative_to(HERE / "repo")): render(path, versions=self.versions)
            for path in sorted((HERE / "repo").rglob("*"))
            if path.is_file()
        }
        chores = documents("chores", (HERE / "chores.yaml").read_text())
        draw.shuffle(chores)
        self._chores: Iterator[dict[str, str]] = iter(chores)

    def edit(self, path: str, old: str, new: str) -> None:
        self.files[path] = replaced(self.files[path], old, new)

    def write_history(self, repository: Repository) -> None:
        repository.create()
        when = time.time() - 40 * DAY_S
        for prefix, message, author in (
            ("apps/data/", "Add Postgres, the queue and the object store", "platform-team"),
            ("apps/", "Move the workloads under GitOps", "platform-team"),
            ("", "Add alert rules and runbooks", "sre-team"),
        ):
            when += self._draw.uniform(1, 5) * DAY_S
            repository.commit(
                {p: text for p, text in self.files.items() if p.startswith(prefix)}, message, author, when
            )
        for days_ago in sorted((self._draw.uniform(0.1, 20) for _ in range(3)), reverse=True):
            self.commit_chore(repository, time.time() - days_ago * DAY_S)

    def commit_chore(self, repository: Repository, when: float | None = None) -> None:
        """An innocent commit that changes nothing that runs."""
        chore = next(self._chores)
        text = repository.files().get(chore["path"], "") + chore["append"]
        repository.commit({chore["path"]: text}, chore["message"], chore["author"], when)


def replaced(text: str, old: str, new: str) -> str:
    if text.count(old) != 1:
        raise ValueError(f"{old!r} occurs {text.count(old)} times, not once")
    return text.replace(old, new)
