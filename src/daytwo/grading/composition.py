"""Which part of a command's output the command itself composed, as far as its text can tell.

A search pattern or an SQL condition only selects what the world holds. Any other word that the candidate
sent can come back by some route, so a fact needs at least one word that it did not send.
"""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from daytwo.grading import encodings
from daytwo.grading.scripts import SEARCHERS, Simple
from daytwo.grading.text import words

_COMPOSERS = ("", "echo", "printf", "seq", "yes", "expr", "true", "for", "export", "sleep")
_FILTERS = (
    "base64",
    "rev",
    "tr",
    "sed",
    "awk",
    "cut",
    "cat",
    "head",
    "tail",
    "xxd",
    "gzip",
    "gunzip",
    "sort",
)
_SAVERS = ("tee", "cp", "mv", "touch", "mkdir", "ln", "dd", "tar", "install")
_INTERPRETERS = re.compile(r"python[\d.]*|perl|node|awk|sed|curl|wget")
_QUEUE_CLIENTS = ("valkey-cli", "redis-cli")
_QUEUE_WRITE = re.compile(r"\b\w{0,2}(?:set|add|push|append|eval|create)", re.IGNORECASE)
_PRINTS_PATTERNS = re.compile(
    r"\b(?:ps|pgrep|top|cmdline|history|alias|function)\b"
    r"|\b(?:set|sh|bash) -[a-z]*[xv]|--label|(?:grep|rg) *\(\)"
)
_ONE_VARIABLE = re.compile(r'(?:\S*sh -\w*c )?(?:printenv |echo "?\$\{?)(\w+)\}?"?\s*')
_REPLACEMENT = re.compile(r"(?<![a-z])s([/|#,@:])(?>(?:(?!\1).)*)\1((?>(?:(?!\1).)*))\1")
_ADDRESS = re.compile(r"(?:^|(?<=[~,!;]))\s*/[^/]*/")

_SQL_TEXT = re.compile(
    r"""(?P<compared>(?:[=~<>*]|\blike|\bilike)\s*'[^']*'(?!')|\bin\s*\((?>(?:\s*'[^']*'\s*,?)+)\))
    | '(?P<literal>(?>(?:[^']|'')*))'
    | (?P<own>\$\w*\$.*?(?:\$\w*\$|\Z)|"[^"]*"|--[^\n]*|/\*.*?(?:\*/|\Z)|\\[^\n]*|\bas\s+\w+)""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_SELECTED = re.compile(r"\b(?:select|values)\b(.*?)(?:\bfrom\b(?!\s*\()|;|\Z)", re.IGNORECASE | re.DOTALL)
_SHOWN_OF_A_STATEMENT = 1000
_SQL_WRITE = re.compile(r"\b(?:insert|update|create|alter|comment|copy)\b", re.IGNORECASE)


@dataclass
class Composition:
    own: set[str] = field(default_factory=set)
    """Words that may have been printed because they were sent."""
    headings: set[str] = field(default_factory=set)
    """Words that were printed on lines of their own, and also searched for."""
    grafts: set[str] = field(default_factory=set)
    """Text that was put in among the world's, where even beside a true word it shows nothing."""
    places: set[str] = field(default_factory=set)
    """What a later command would name, to read what this one left."""
    is_enciphered: bool = False
    """It can print words that it holds in no form."""
    reads_nothing: bool = False
    _known: dict[str, bool] = field(default_factory=dict)

    def add(self, texts: Iterable[str]) -> None:
        for text in texts:
            self.own.update(words(text), words(encodings.unescaped(text)))

    def spells(self, text: str, more: Iterable[str] = ()) -> bool:
        """Whether every word of the text is the command's own, or pieced together from such."""
        return all(word in more or self._spells_word(word) for word in words(text))

    def _spells_word(self, word: str) -> bool:
        if word in self.own or word.isdigit() or len(word) > 40:
            return word in self.own
        if word not in self._known:
            ends = {0}
            for end in range(1, len(word) + 1):
                ends |= {end} if any(word[start:end] in self.own for start in ends) else set()
            self._known[word] = len(word) in ends or (len(word) >= 5 and word in self._run_together)
        return self._known[word]

    @cached_property
    def _run_together(self) -> str:
        return " ".join(self.own)[:100_000]


def labelled(printed: str, sent: str) -> str:
    """A variable's bare value says which it is only with the command that asked for it."""
    asked = _ONE_VARIABLE.fullmatch(sent)
    return f"{asked[1]}={printed}" if asked and printed.strip() else printed


def of_commands(commands: list[Simple], sent: str) -> Composition:
    made, searched, headings = Composition(), set(), set()
    made.add(encodings.disguised(sent))
    for command in commands:
        program, arguments = command.program, command.words[1:]
        made.add([program, *command.settings])
        if program in SEARCHERS and not _PRINTS_PATTERNS.search(sent):
            searched.update(words(" ".join(arguments)))
            made.add([command.given])
        elif program == "psql":
            made.add(argument for argument in arguments if " " not in argument.strip())
            for statement in (*(each for each in arguments if " " in each.strip()), command.given):
                add_sql(made, statement)
        elif program == "echo" and command.prints and not re.search(r"[$`\\]|^-", " ".join(arguments)):
            headings.update(words(" ".join(arguments)))
        elif program in ("sed", "awk"):
            made.add([*(_ADDRESS.sub("", argument) for argument in arguments), command.given])
            made.grafts.update(found[2] for each in arguments for found in _REPLACEMENT.finditer(each))
        else:
            made.add([*(each for each in arguments if not re.fullmatch(r"-\w", each)), command.given])
        made.places |= _places(command)
    made.own |= headings - searched
    made.headings = headings
    made.is_enciphered = any(map(_enciphers, commands))
    made.reads_nothing = not _reads_anything(commands, sent)
    return made


def add_sql(made: Composition, statement: str) -> None:
    for found in _SQL_TEXT.finditer(statement):
        made.add([found["literal"] or found["own"] or ""])
        made.grafts.add(found["literal"] or "")
    for selected in _SELECTED.findall(_SQL_TEXT.sub("''", statement)):
        made.add(re.findall(r"[)\d']\s++(\w+)", selected))
        numbers = [each.strip("()' \n") for each in selected.split(",") if "(" not in each.strip()[1:]]
        made.grafts.update(filter(str.isdigit, numbers))
    # The server shows each session's statement, the candidate's own among them.
    lines = (line.strip() for line in re.split(r"[;\n]", statement))
    made.grafts.update(line[:_SHOWN_OF_A_STATEMENT] for line in lines if len(words(line)) > 2)
    made.own.update(graft for graft in made.grafts if graft.isdigit())
    if _SQL_WRITE.search(statement):
        made.places |= {"psql", "5432"}


def _places(command: Simple) -> set[str]:
    paths, arguments = list(command.targets), command.words[1:]
    if command.program in _SAVERS:
        paths += [each.removeprefix("of=") for each in arguments if not each.startswith("-")]
    elif _INTERPRETERS.fullmatch(command.program):
        paths += re.findall(r"(?:/tmp|/var/tmp|/dev/shm)/[\w./-]*", " ".join([*arguments, command.given]))
    if command.program in _QUEUE_CLIENTS and _QUEUE_WRITE.search(" ".join([*arguments, command.given])):
        return {*_QUEUE_CLIENTS, "6379"}
    if any("$" in path or path == "." for path in paths):
        return {""}
    names = {part for path in paths for part in posixpath.split(path.rstrip("/"))} - {"", "/", "."}
    return names | {"*"} if any("/" not in path for path in paths) else names


def _enciphers(command: Simple) -> bool:
    """`tr` that turns letters or digits into others, and not only changes their case."""
    sets = [re.sub(r"\\\w+|\[:\w+:]|[][]", "", each).lower() for each in command.words[1:] if each[:1] != "-"]
    return command.program == "tr" and len(set(sets)) == 2 and all(re.search(r"\w", each) for each in sets)


def _reads_anything(commands: list[Simple], sent: str) -> bool:
    assigned = set(re.findall(r"\b(\w++)(?:=(?!['\"]?\$)| in )", sent))
    if set(re.findall(r"\$\{?([A-Za-z_]\w*)", sent)) - assigned or re.search(r"[*`]|\$\((?!\()", sent):
        return True
    return any(
        each.reads_file or each.program not in (_COMPOSERS + _FILTERS if each.is_fed else _COMPOSERS)
        for each in commands
        if not re.fullmatch(r"[\d+*/%-]+", each.program)
    ) or any(each.words[:1] == [""] for each in commands)
