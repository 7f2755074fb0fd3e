"""A tool's arguments in a few lines, for a reader to whom its JSON Schema would be hundreds."""

from collections.abc import Iterator

from daytwo.protocol.offered import Schema, resolved


def synopsis(schema: Schema) -> str:
    return "\n".join(_fields(schema, schema.get("$defs", {}), "")) or "It takes no arguments."


def _about(schema: Schema) -> str:
    return f"  # {' '.join(schema['description'].split())}" if "description" in schema else ""


def _fields(schema: Schema, definitions: Schema, indent: str) -> Iterator[str]:
    for name, field in schema.get("properties", {}).items():
        if "const" in field:
            continue
        value = resolved(field, definitions)
        is_list = "items" in value
        value = resolved(value["items"], definitions) if is_list else value
        kind = (
            " | ".join(value["enum"])
            if "enum" in value
            else "one of these objects"
            if "oneOf" in value
            else value["type"]
        )
        optional = "" if name in schema.get("required", ()) else "?"
        yield f"{indent}{name}{optional}: {f'[{kind}]' if is_list else kind}{_about(field)}"
        yield from _fields(value, definitions, f"{indent}  ")
        for option in (resolved(each, definitions) for each in value.get("oneOf", ())):
            yield f'{indent}  type: "{option["properties"]["type"]["const"]}"{_about(option)}'
            yield from _fields(option, definitions, f"{indent}    ")
