"""Reads what was copied from a terminal, or dumped: commands, tables, descriptions, manifests and logs."""

import re
from collections.abc import Callable, Iterable, Iterator

import yaml

from daytwo.rca.cluster.commands import SHELL_PROMPT, Command, command_in
from daytwo.rca.cluster.descriptions import read_description
from daytwo.rca.cluster.manifests import is_manifest, read_manifest
from daytwo.rca.cluster.state import Cluster
from daytwo.rca.cluster.tables import HEADER, Table, header_for
from daytwo.rca.documents import MOST_CHARACTERS, json_documents, too_large
from daytwo.rca.logs.lines import ANSI
from daytwo.rca.logs.reader import ReadLog
from daytwo.rca.logs.streams import margin_of
from daytwo.rca.source import Source, Tree

_DESCRIPTION = re.compile(r"Name:\s+\S+\s*$")
_DESCRIBED = re.compile(r"^Name:\s+\S+\s*\n(?:Namespace|Roles|Labels|IsDefaultClass):", re.MULTILINE)
_YAML = re.compile(r"(?:apiVersion: [\w./'\"-]+|kind: [A-Z]\w+)\s*(?:#.*)?$")
_JSON = re.compile(r'\{\s*(?:$|"(?:apiVersion|kind)")')
_DUMPED_LOG = re.compile(r"==== (START|END) logs for container \S+ of pod [^/\s]+/(\S+) ====")
_REFUSAL = re.compile(
    r"Error from server|error: |Unable to connect to the server|The connection to the server"
)
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def _plain(line: str) -> str:
    return (
        line if line.isascii() and "\x1b" not in line else ANSI.sub("", line).replace("\xa0", " ")
    ).rstrip()


def is_transcript(head: str) -> bool:
    margin = margin_of(head)
    lines = [_plain(line.removeprefix(margin)) for line in head.split("\n", 40)[:40]]
    if _DESCRIBED.search("\n".join(lines)):
        return True
    return any(
        command_in(line)
        or HEADER.match(line)
        or header_for(line)
        or _YAML.match(line)
        or _DUMPED_LOG.match(line)
        for line in lines
    )


class Transcript:
    def __init__(self, lines: Iterable[str], source: Source, cluster: Cluster, read_log: ReadLog) -> None:
        self._lines, self._source, self._cluster, self._read_log = iter(lines), source, cluster, read_log
        self._number, self._line = 0, ""
        self._ended = False
        self._command = Command()
        self.objects = 0
        self._advance()

    def _advance(self) -> None:
        line = next(self._lines, None)
        self._number, self._line, self._ended = self._number + 1, _plain(line or ""), line is None

    def _until(self, stops: Callable[[str], object]) -> Iterator[str]:
        """This line, and those up to the next command or the next that `stops`."""
        while True:
            yield self._line
            self._advance()
            line = self._line
            if self._ended or stops(line) or _DUMPED_LOG.match(line) or line.startswith("```"):
                return
            if line[:1] != " " and (command_in(line) or SHELL_PROMPT.match(line)):
                return

    def _block(self, stops: Callable[[str], object]) -> list[tuple[int, str]]:
        block, size = [], 0
        for line in self._until(stops):
            block.append((self._number, line))
            if (size := size + len(line)) > MOST_CHARACTERS:
                raise too_large(self._source.summary.name)
        return block

    def read(self) -> None:
        while not self._ended:
            line = self._line
            if dumped := _DUMPED_LOG.match(line):
                self._command = Command("logs", subject=dumped[2]) if dumped[1] == "START" else Command()
            elif command := command_in(line):
                self._command = command
            elif SHELL_PROMPT.match(line):
                self._command = Command()
            elif line.strip("`-") and not line.startswith("```"):
                self._read_output(line)
                continue
            self._advance()

    def _read_output(self, line: str) -> None:
        command = self._command
        if command.verb == "logs":
            self._read_log(self._until(lambda _: False), self._number, command.subject)
        elif HEADER.match(line):
            self._advance()
            self._read_table(Table(line, command.kind, command.namespace, command.is_whole))
        elif header := header_for(line):
            self._read_table(Table(header, "", command.namespace, is_whole=False))
        elif _DESCRIPTION.match(line):
            block = self._block(lambda each: _DESCRIPTION.match(each) or HEADER.match(each))
            is_understood = read_description(block, command.kind, self._source, self._cluster)
            self._count(is_understood, is_understood)
        elif _JSON.match(line) or _YAML.match(line):
            self._read_manifests(is_json=line[0] == "{")
        elif line.startswith("No resources found"):
            self._cluster.mark_listed(command.kind, command.namespace)
            self._advance()
        elif _REFUSAL.match(line):
            self._source.note("a kubectl command had failed, so its output is missing")
            self._advance()
        else:
            self._read_log(self._until(_begins_output), self._number, "")

    def _count(self, objects: int, is_understood: bool) -> None:
        self.objects += objects
        if not is_understood:
            self._source.note("the output of a command was not understood, and was left out")

    def _read_table(self, table: Table) -> None:
        start = self._number
        while not (self._ended or HEADER.match(self._line) or command_in(self._line)):
            if self._line and not table.read(self._line, self._source.at(self._number), self._cluster):
                break
            self._advance()
        if self._number == start and header_for(self._line):
            self._advance()
        self._count(table.understood, is_understood=bool(table.understood))

    def _read_manifests(self, is_json: bool) -> None:
        block = self._block(lambda each: HEADER.match(each) or _DESCRIPTION.match(each))
        part = self._source.part("\n".join(text for _, text in block), block[0][0])
        documents = json_documents(part) if is_json else _yaml_documents(part)
        counts = [
            read_manifest(each, part, self._cluster, self._command.is_whole)
            for each in documents
            if is_manifest(each)
        ]
        self._count(sum(counts), is_understood=bool(counts))


def _begins_output(line: str) -> bool:
    return bool(
        HEADER.match(line) or _DESCRIPTION.match(line) or _YAML.match(line) or header_for(line) or line == "{"
    )


def _yaml_documents(source: Source) -> Iterator[Tree]:
    try:
        yield from map(Tree, yaml.load_all(source.text, _LOADER))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = source.find("").line + (mark.line if mark else 0)
        source.note(f"the YAML is broken near line {line}, and was left out from that document on")
