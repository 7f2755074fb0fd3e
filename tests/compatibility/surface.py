"""The public surface as lines of text. `python -m tests.compatibility.surface` adds to the snapshot.

A line is a promise: a name that exists, a value that is accepted, or `X needs: a b`, the most that a
caller of X must give.
"""

import argparse
import dataclasses
import importlib
import inspect
import re
from pathlib import Path

from daytwo import api
from daytwo.apps.shop.profile import PROFILE
from daytwo.cli import COMMANDS
from daytwo.cli.parser import Parser
from daytwo.incidents.generator import authoring
from daytwo.protocol.tools import TOOLS

SNAPSHOT = Path(__file__).with_name("released.txt")
MODULES = ("daytwo.api", "daytwo.protocol.client", "daytwo.incidents.authoring")
MADE_BY_US = (
    "Episode",
    "Run",
    "Incident",
    "Api",
    "Worker",
    "Program",
    "Refused",
    "Reply",
    "Company",
    "Service",
)
"""Classes that users receive or subclass, and never construct."""


ACCEPTED_VALUES = [
    f"tool {field} = {queue}"
    for field in ("queue.queue", "propose.action[queue.purge].queue")
    for queue in PROFILE.queues.names
]
"""The schema lists no queues, since they are the application's. A live test sends the gateway each."""
NOT_YET_PUBLIC = ("runs_on",)
PRIVATE_BASES = ("Foundations", "Controls")


def _schema(path, schema, definitions):
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    for option in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        tag = option["$ref"].rpartition("/")[2] if "oneOf" in schema else None
        name = f"{path}[{definitions[tag]['properties']['type']['const']}]" if tag else path
        yield from _schema(name, option, definitions)
    if "properties" in schema:
        # An action's `type` is in its path.
        needed = [name for name in schema.get("required", ()) if "const" not in schema["properties"][name]]
        yield f"{path} needs: {' '.join(sorted(needed))}".strip()
        for name, field in schema["properties"].items():
            yield from _schema(f"{path}.{name}", field, definitions)
    elif "items" in schema:
        yield from _schema(f"{path}[]", schema["items"], definitions)
    elif "enum" in schema:
        yield from (f"{path} = {value}" for value in schema["enum"])
    elif "type" in schema and "const" not in schema:
        yield f"{path}: {schema['type']}"


def _callable(path, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    yield f"{path} needs: {' '.join(p.name for p in named if p.default is p.empty)}".strip()
    for place, parameter in enumerate(parameters):
        yield f"{path}({parameter.name})" + (
            "" if parameter.kind == parameter.KEYWORD_ONLY else f" at {place}"
        )


def _python(path, value):
    yield path
    if inspect.isfunction(value):
        yield from _callable(path, value)
    elif inspect.isclass(value):
        fields = getattr(value, "model_fields", None) or getattr(value, "__dataclass_fields__", ())
        yield from (f"{path}.{name}" for name in fields)
        if value is api.Pool or (dataclasses.is_dataclass(value) and value.__name__ not in MADE_BY_US):
            yield from _callable(path, value)
        # What it inherits is listed under it, unless its base is public too.
        bases = [each for each in value.__mro__[1:] if each.__name__ in PRIVATE_BASES]
        for name, member in {k: v for each in (*bases, value) for k, v in vars(each).items()}.items():
            if not name.startswith(("_", "model_")) and name not in (*fields, *NOT_YET_PUBLIC):
                yield from _python(f"{path}.{name}", getattr(member, "__func__", member))


def _for_mechanisms():
    """Of a class or a module among these names, only the members that the docs name are promised."""
    page = (Path(__file__).parents[2] / "docs/own-mechanisms.md").read_text()
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", page))))
    for name in authoring.__all__:
        path, value = f"{authoring.__name__}.{name}", getattr(authoring, name)
        lines = list(_python(path, value))
        if inspect.ismodule(value):
            for member, function in inspect.getmembers(value, inspect.isfunction):
                lines += _python(f"{path}.{member}", function)
        for line in lines:
            member = re.match(r"\.(\w+)", line.removeprefix(path))
            if not member or member[1] in documented:
                yield line


def _options(path, parser):
    yield path
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, child in action.choices.items():
                yield from _options(f"{path} {name}", child)
        elif action.dest != "help":
            for flag in action.option_strings:
                yield f"{path} {flag}"
                yield from (f"{path} {flag} {choice}" for choice in action.choices or ())
    needed = [action.dest for action in parser._actions if action.required]
    yield f"{path} needs: {' '.join(needed)}".strip()


def parsers():
    for name, (module, _) in COMMANDS.items():
        parser = Parser(prog=name)
        importlib.import_module(f"daytwo.cli.{module}").add_arguments(parser)
        yield f"daytwo {name}", parser


def current():
    lines = {f"episode {name}" for name in api.episodes(sets="all")}
    for name, tool in TOOLS.items():
        schema = tool.exact_schema()
        lines.update(_schema(f"tool {name}", {"properties": {}, **schema}, schema.get("$defs", {})))
    lines.update(ACCEPTED_VALUES)
    for module in map(importlib.import_module, MODULES):
        for name in module.__all__:
            lines.update(_python(f"{module.__name__}.{name}", getattr(module, name)))
    lines.update(_for_mechanisms())
    for path, parser in parsers():
        lines.update(_options(path, parser))
    return lines


def broken(released, now):
    """The promises that `now` no longer keeps."""
    needs = {
        line.partition(" needs:")[0]: set(line.partition(" needs:")[2].split())
        for line in now
        if " needs:" in line
    }

    def is_kept(line):
        path, is_need, names = line.partition(" needs:")
        return path in needs and needs[path] <= set(names.split()) if is_need else line in now

    return sorted(line for line in released if not is_kept(line))


def released():
    return set(SNAPSHOT.read_text().splitlines()) if SNAPSHOT.exists() else set()


if __name__ == "__main__":
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(released() | current())))
