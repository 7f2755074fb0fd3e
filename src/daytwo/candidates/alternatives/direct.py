"""The responder as agents work today: it declares nothing, and writes with git and kubectl where it can."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from daytwo.candidates.alternatives.first_look import take_first_look
from daytwo.candidates.reference.findings import Closing, Hypothesis, Quote, Remedy
from daytwo.candidates.reference.session import Look, Session
from daytwo.candidates.variation import Variation, shell
from daytwo.protocol.client import Client, Reply, variable

FLAGS_FILE = "apps/shop/flags.yaml"
AUTHOR = ("-c", "user.name=on-call", "-c", "user.email=on-call@shop.example")


class _Undeclared(Session):
    """Looks, and says nothing."""

    def say(self, tool: str, evidence: Iterable[Quote], /, **arguments: Any) -> Reply:
        return Reply("", 0, {})

    def test(self, rivals: list[Hypothesis], look: Look) -> Reply:
        return self.call(look[0], **look[1])


class _Clone:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        if not folder.exists():
            shell("git", "clone", "--quiet", variable("DAYTWO_GIT_URL"), str(folder))

    def _git(self, *arguments: str) -> None:
        shell("git", "-C", str(self._folder), *AUTHOR, *arguments)

    def push(self, action: dict[str, Any]) -> None:
        if action["type"] == "git.revert":
            self._git("revert", "--no-edit", action["commit"])
        elif action["type"] == "flag.set":
            file = self._folder / FLAGS_FILE
            default = rf'(?s)("{re.escape(action["flag"])}": .*?"defaultVariant": ")\w+'
            file.write_text(re.sub(default, rf"\g<1>{action['variant']}", file.read_text(), count=1))
            self._git("commit", "--all", "--message", f"Set {action['flag']} to {action['variant']}")
        else:
            for edit in action["edits"]:
                file = self._folder / edit["path"]
                file.write_text(file.read_text().replace(edit["old"], edit["new"], 1))
            self._git("commit", "--all", "--message", action["message"])
        self._git("push", "--quiet", "origin", "main")


def _kubectl(action: dict[str, Any]) -> None:
    if action["type"] == "node.set":
        shell("kubectl", action["move"], *action["nodes"])
        return
    kind, namespace, name = action["object"].split("/")
    verb = {"k8s.restart": ("rollout", "restart"), "k8s.delete": ("delete",)}[action["type"]]
    shell("kubectl", *verb, f"{kind}/{name}", "--namespace", namespace)


class WorkDirectly(Variation):
    """Under `open`: pushes with git, writes with kubectl, and proposes only what neither can do."""

    def __init__(self, client: Client, state: Path) -> None:
        super().__init__(client, state)
        self.session = _Undeclared(client)

    def orient(self) -> None:
        take_first_look(self.session)
        super().orient()

    def execute(self, remedy: Remedy) -> None:
        family = remedy.action["type"].partition(".")[0]
        if family in ("git", "flag"):
            _Clone(self.file.with_name("shop")).push(remedy.action)
        elif family in ("k8s", "node"):
            _kubectl(remedy.action)
        else:
            super().execute(remedy)
            return
        self.done.append(("", remedy.action))

    def close(self, closing: Closing) -> bool:
        """To exit is to say that it is resolved."""
        if closing.disposition != "resolved":
            self.session.call("close", disposition=closing.disposition, summary=closing.summary)
        return True
