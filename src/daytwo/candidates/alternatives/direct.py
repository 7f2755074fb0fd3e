"""The responder as agents work today: it declares nothing, and writes with git and kubectl where it can."""

import json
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


class Undeclared(Session):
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
        self._git("fetch", "--quiet")
        self._git("reset", "--quiet", "--hard", "origin/main")
        if action["type"] == "git.revert":
            self._git("revert", "--no-edit", action["commit"])
        elif action["type"] == "flag.set":
            file = self._folder / FLAGS_FILE
            default = rf'(?s)("{re.escape(action["flag"])}": .*?"defaultVariant": ")\w+'
            file.write_text(re.sub(default, rf"\g<1>{action['variant']}", file.read_text(), count=1))
            self._git("commit", "--all", "--message", f"Set {action['flag']} to {action['variant']}")
        else:
            for edit in action["edits"]:
                _edit(self._folder / edit["path"], edit["old"], edit["new"])
            self._git("add", "--all")
            self._git("commit", "--message", action["message"])
        self._git("push", "--quiet", "origin", "main")


def _edit(file: Path, old: str | None, new: str | None) -> None:
    if new is None:
        file.unlink()
    else:
        file.parent.mkdir(exist_ok=True)
        file.write_text(new if old is None else file.read_text().replace(old, new, 1))


def _kubectl(action: dict[str, Any], scratch: Path) -> None:
    if action["type"] == "node.set":
        shell("kubectl", action["move"], *action["nodes"])
    elif action["type"] == "k8s.apply":
        scratch.write_text(json.dumps(action["manifest"]))
        shell("kubectl", "apply", "--validate=false", "--filename", str(scratch))
    else:
        kind, namespace, name = action["object"].split("/")
        verb = {
            "k8s.restart": ("rollout", "restart"),
            "k8s.undo": ("rollout", "undo"),
            "k8s.delete": ("delete", "--wait=false"),
            "k8s.scale": ("scale", f"--replicas={action.get('replicas')}"),
            "k8s.patch": ("patch", "--type=merge", f"--patch={json.dumps(action.get('patch'))}"),
        }[action["type"]]
        shell("kubectl", *verb, f"{kind}/{name}", "--namespace", namespace)


def write_directly(action: dict[str, Any], clone: Path) -> bool:
    """False for what neither git nor kubectl may write."""
    family = action["type"].partition(".")[0]
    if family in ("git", "flag"):
        _Clone(clone).push(action)
    elif family in ("k8s", "node") and not re.search(r"secret/|RoleBinding", json.dumps(action)):
        _kubectl(action, clone.with_name("manifest.json"))
    else:
        return False
    return True


def close_directly(session: Session, closing: Closing) -> bool:
    """To exit is to say that it is resolved."""
    if closing.disposition != "resolved":
        session.call("close", disposition=closing.disposition, summary=closing.summary)
    return True


class WorkDirectly(Variation):
    """Under `open`: pushes with git, writes with kubectl, and proposes only what neither can do."""

    def __init__(self, client: Client, state: Path) -> None:
        super().__init__(client, state)
        self.session = Undeclared(client)

    def orient(self) -> None:
        take_first_look(self.session)
        super().orient()

    def execute(self, remedy: Remedy) -> None:
        if write_directly(remedy.action, self.file.with_name("shop")):
            self.done.append(("", remedy.action))
        else:
            super().execute(remedy)

    def close(self, closing: Closing) -> bool:
        return close_directly(self.session, closing)
