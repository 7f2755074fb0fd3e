"""The kubectl tool, and its stack of commands that can be taken back."""

import json
import re
import shlex
import threading
from dataclasses import dataclass
from typing import Any

from daytwo.candidates.adapters import shell

_WRITES = (
    "annotate",
    "apply",
    "create",
    "delete",
    "expose",
    "label",
    "patch",
    "replace",
    "scale",
    "set",
    "taint",
)
_OPPOSITES = {"cordon": "uncordon", "uncordon": "cordon", "drain": "uncordon"}
_VERBS = (
    *_WRITES,
    *_OPPOSITES,
    "rollout",
    "get",
    "describe",
    "logs",
    "top",
    "edit",
    "exec",
    "cp",
    "attach",
    "debug",
)
_INTERACTIVE = ("-it", "-ti", "-i", "-t", "--stdin", "--tty", "-w", "--watch", "--follow")
_HEREDOC = re.compile(r"([^\n]*?)<<-?\s*(['\"]?)(\w+)\2[ \t]*\n(.*)\n\s*\3\s*", re.DOTALL)
_SERVER_FIELDS = ("resourceVersion", "uid", "creationTimestamp", "generation", "managedFields")


@dataclass(frozen=True)
class _Saved:
    where: list[str]
    """The object's name and namespace, as kubectl's arguments."""
    before: dict[str, Any] | None


@dataclass(frozen=True)
class _Done:
    command: str
    saved: list[_Saved]
    opposite: list[str]


class Kubectl:
    def __init__(self) -> None:
        self._done: list[_Done] = []
        self._lock = threading.Lock()

    def exec_kubectl_cmd_safely(self, cmd: str) -> str:
        """Run one kubectl command and return its output. No pipes, redirections or interactive flags."""
        heredoc = _HEREDOC.fullmatch(cmd.strip())
        line, given = (heredoc[1], heredoc[4]) if heredoc else (cmd, "")
        try:
            words = _words(line, has_input=bool(heredoc))
        except ValueError as error:
            return f"Command rejected: {error}."
        verb = next((word for word in _own(words) if word in _VERBS), "")
        with self._lock:
            real = not any(word.startswith("--dry-run") for word in words)
            changes = verb in _WRITES or (verb == "rollout" and "undo" in words)
            saved = [_save(where) for where in _touched(words, given)] if real and changes else []
            code, output = shell.run(words, timeout=60, given=given)
            if code == 0 and real and (saved or verb in _OPPOSITES):
                nodes = [word for word in words[words.index(verb) + 1 :] if not word.startswith("-")]
                opposite = ["kubectl", _OPPOSITES[verb], *nodes] if verb in _OPPOSITES else []
                self._done.append(_Done(cmd, saved, opposite))
        return shell.bounded(output)

    def rollback_command(self) -> str:
        """Take back the latest command that changed something, by restoring the objects as they were."""
        with self._lock:
            if not self._done:
                return "There is no command to roll back."
            done = self._done[-1]
            results = [shell.run(done.opposite)] if done.opposite else [_restore(one) for one in done.saved]
            output = "".join(text for _, text in results)
            if any(code for code, _ in results):
                return f"The rollback of `{done.command}` failed:\n{output}"
            self._done.pop()
            return f"Rolled back `{done.command}`:\n{output}"

    def get_previous_rollbackable_cmd(self) -> str:
        """List the commands that can be rolled back, in the order in which that would happen."""
        return "\n".join(f"{number}. {done.command}" for number, done in enumerate(reversed(self._done), 1))


def _words(line: str, has_input: bool) -> list[str]:
    line = line.replace("\\\n", " ").strip()
    unquoted = re.sub(r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\.""", "", line, flags=re.DOTALL)
    if re.search(r"[|;&<>`\n]|\$\(", unquoted):
        raise ValueError("give one command, with no pipe, redirection or substitution")
    words = shlex.split(line)
    if words[:1] != ["kubectl"]:
        raise ValueError("it must start with kubectl")
    own = set(_own(words))
    waits = _INTERACTIVE if not ("exec" in own and has_input) else set(_INTERACTIVE) - {"-i", "--stdin"}
    if "edit" in words[1:4] or own.intersection(waits) or {"logs", "-f"} <= own or "port-forward" in own:
        raise ValueError("it would wait for a terminal. Use get, logs, exec or patch without such flags")
    return words


def _own(words: list[str]) -> list[str]:
    """kubectl's own arguments. Those after `--` are a command's."""
    return words[: words.index("--")] if "--" in words else words


def _touched(words: list[str], given: str) -> list[list[str]]:
    """Asks kubectl which objects the command means. A client-side dry run writes nothing."""
    rehearsal = [*words, "--dry-run=client", "-o"]
    namespace = re.search(r"\0(?:-n|--namespace)[=\0]?([^\0]+)", "\0".join(words))
    code, output = shell.run(
        [*rehearsal, "jsonpath={.kind}/{.metadata.name} {.metadata.namespace}{'\\n'}"], given=given
    )
    if code or output.startswith("List/"):
        code, output = shell.run([*rehearsal, "name"], given=given)
    found = [] if code else re.findall(r"^([\w.-]+/\S+) ?(\S*)$", output, re.MULTILINE)
    return [[name, f"--namespace={own or (namespace[1] if namespace else '')}"] for name, own in found]


def _save(where: list[str]) -> _Saved:
    code, output = shell.run(["kubectl", "get", *where, "--ignore-not-found", "-o", "json"])
    if code or not output.strip():
        return _Saved(where if code == 0 else [], None)
    before, _ = json.JSONDecoder().raw_decode(output)
    before.pop("status", None)
    before["metadata"] = {
        name: value for name, value in before["metadata"].items() if name not in _SERVER_FIELDS
    }
    return _Saved(where, before)


def _restore(saved: _Saved) -> tuple[int, str]:
    if not saved.where:
        return 1, "The object could not be read before the change.\n"
    if saved.before is None:
        return shell.run(["kubectl", "delete", *saved.where, "--ignore-not-found"])
    verb = "replace" if _save(saved.where).before else "create"
    return shell.run(["kubectl", verb, "-f", "-"], given=json.dumps(saved.before))
