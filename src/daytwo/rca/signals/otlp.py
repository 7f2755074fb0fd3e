"""Attributes, as OTLP and Jaeger write them: a list of keys with typed values."""

from daytwo.rca.source import Tree


def attributes_of(holder: Tree) -> dict[str, str]:
    found = {}
    for pair in holder.named("attributes tags fields"):
        value = pair["value"]
        found[pair["key"].text] = next(iter(value.members().values()), value).text
    return found
