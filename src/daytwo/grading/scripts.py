"""Reads a command as the simple commands in it, well enough to tell which program got which words."""

import re
import shlex
from dataclasses import dataclass, field, replace

SEARCHERS = ("grep", "egrep", "fgrep", "rg")
_SHELLS = ("sh", "bash", "dash", "ash")
_WRAPPERS = (
    "!",
    "{",
    "}",
    "do",
    "done",
    "then",
    "else",
    "elif",
    "fi",
    "if",
    "while",
    "until",
    "exec",
    "time",
)
_OPERATORS = "();<>|&\n`"
_HERE_DOCUMENT = re.compile(r"""<<-?\s*['"]?(\w+)['"]?([^\n]{0,500}+)\n(.*?)\n\s*\1\b""", re.DOTALL)
_SUBSTITUTION = re.compile(r"\$\(([^()]++)\)")
_ASSIGNMENT = re.compile(r"\w+=")
_LONGEST = 32_000
_DEEPEST = 4


@dataclass
class Simple:
    words: list[str] = field(default_factory=list)
    """The program and its arguments. Text that could not be read is one argument of a nameless program."""
    settings: list[str] = field(default_factory=list)
    """What stands before the program: variables, keywords, and wrappers such as `timeout 5`."""
    given: str = ""
    """Its input, where the command itself brought that."""
    targets: list[str] = field(default_factory=list)
    """The files that its output goes to."""
    reads_file: bool = False
    is_fed: bool = False
    """By a pipe."""
    prints: bool = True
    """Its output goes straight to the candidate."""

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""


def simple_commands(words: list[str], given: str = "") -> list[Simple]:
    return _unwrapped(Simple(list(words), given=given), 0)


def _unwrapped(command: Simple, depth: int) -> list[Simple]:
    words = command.words
    while words:
        count = 2 if words[0] == "timeout" else 1
        is_wrapper = words[0] in (*_WRAPPERS, "timeout") or (
            words[0] == "env" and words[-1][:1] != "-" and len(words) > 1
        )
        if not (is_wrapper or _ASSIGNMENT.match(words[0])):
            break
        command.settings += words[:count]
        del words[:count]
    if command.program in ("xargs", "find") and (at := _searcher_in(words)):
        return [Simple(words[:at], is_fed=command.is_fed), replace(command, words=words[at:], is_fed=False)]
    if command.program not in _SHELLS or depth > _DEEPEST:
        return [command]
    flag = next((at for at, word in enumerate(words[:-1]) if re.fullmatch(r"-[a-z]*c", word)), None)
    if flag is None and not all(word.startswith("-") for word in words[1:]):
        return [command]
    script, given = (command.given, "") if flag is None else (words[flag + 1], command.given)
    inner = _split(script)
    for each in inner:
        each.given = each.given or ("" if each.is_fed else given)
        each.prints &= command.prints
    command.settings += [] if flag is None else words[flag + 2 :]
    command.words, command.given = [], ""
    return [command, *(found for each in inner for found in _unwrapped(each, depth + 1))]


def _searcher_in(words: list[str]) -> int:
    return next((at for at, word in enumerate(words) if word in SEARCHERS), 0)


def _split(script: str) -> list[Simple]:
    try:
        tokens = iter(_tokens(script))
    except ValueError:
        return [Simple(["", script])]
    commands, substituted, nested = [Simple()], [], 0
    for token in tokens:
        last = commands[-1]
        if not token or token.strip(_OPERATORS):
            last.words.append(_SUBSTITUTION.sub("$()", token))
            substituted += _SUBSTITUTION.findall(token)
        elif token.strip("<>&") == "" and token.strip("&"):
            descriptor = last.words.pop() if last.words and last.words[-1] in ("1", "2") else "1"
            _redirect(last, token, next(tokens, ""), descriptor)
        else:
            pipes = token.strip("()\n") in ("|", "|&")
            last.prints &= not (pipes or nested)
            nested = max(0, nested + token.count("(") - token.count(")"))
            commands.append(Simple(is_fed=pipes, prints="`" not in token))
    if any(each.words in ([], ["}"], ["done"], ["fi"]) and not each.prints for each in commands):
        # A whole group is piped or saved.
        commands = [replace(each, prints=False) for each in commands]
    return commands + [replace(each, prints=False) for inner in substituted for each in _split(inner)]


def _tokens(script: str) -> list[str]:
    if len(script) > _LONGEST:
        raise ValueError("too long")
    script = _HERE_DOCUMENT.sub(lambda found: f"<<< {shlex.quote(found[3])}{found[2]}", script)
    reader = shlex.shlex(script.replace("\\\n", ""), posix=True, punctuation_chars=_OPERATORS)
    reader.whitespace, reader.whitespace_split, reader.commenters = " \t\r", True, ""
    return list(reader)


def _redirect(command: Simple, operator: str, operand: str, descriptor: str) -> None:
    if operator.startswith("<<"):
        command.given += operand
    elif operator == "<":
        command.reads_file = True
    elif not operator.endswith("&") and operand != "/dev/null":
        command.targets.append(operand)
        command.prints &= descriptor == "2"
