"""A tool's schema as models are offered it, and the arguments that they send in return.

Agents rewrite a schema before their model sees it. They lose references and unions, Codex strips one that
is over 5,000 bytes, and HolmesGPT keeps only names and types below the arguments themselves. So the offered
schema is plain and small, and each argument's description says all that lies inside it.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import pydantic_core

Schema = dict[str, Any]

_KEPT = ("type", "description", "enum", "required", "minimum", "maximum")


def resolved(schema: Schema, definitions: Schema) -> Schema:
    """Through a reference, and through `or null`."""
    rest = {key: value for key, value in schema.items() if key not in ("anyOf", "$ref")}
    if "anyOf" in schema:
        (value,) = (each for each in schema["anyOf"] if each.get("type") != "null")
        return resolved(value, definitions) | rest
    return {**definitions[schema["$ref"].rpartition("/")[2]], **rest} if "$ref" in schema else schema


def offered(exact: Schema) -> Schema:
    schema = _plain(exact, exact.get("$defs", {}))
    for name, argument in schema["properties"].items():
        if lines := [*filter(None, [argument.pop("description", "")]), *_lifted(name, argument)]:
            argument["description"] = "\n".join(lines)
    return schema


def _lifted(name: str, schema: Schema) -> Iterator[str]:
    """Takes out the descriptions below an argument, and gives them as lines, with the shapes and choices."""
    value = schema.get("items", schema)
    fields = value.get("properties", {})
    is_union = "type" in fields  # its own lines give its fields and tags
    said = [each.pop("description") for each in (schema, value) if "description" in each]
    if "enum" in value:
        said.append("|".join(value["enum"]))
    shape = f"{{{_names(fields, value)}}}" if fields and not is_union else ""
    if said or shape:
        yield " ".join([f"{name}{shape}" if shape else f"{name}:", *said])
    for inner, field in fields.items():
        if inner != "type":
            yield from _lifted(inner if is_union else f"{name}.{inner}", field)


def _names(fields: Iterable[str], schema: Schema) -> str:
    return ",".join(name if name in schema.get("required", ()) else f"{name}?" for name in fields)


def _plain(schema: Schema, definitions: Schema) -> Schema:
    schema = resolved(schema, definitions)
    if "oneOf" in schema:
        return _one_object([resolved(option, definitions) for option in schema["oneOf"]], definitions)
    plain = {key: schema[key] for key in _KEPT if key in schema}
    if "description" in plain:
        plain["description"] = " ".join(plain["description"].split())
    if schema.get("default") not in (None, [], {}):
        plain["default"] = schema["default"]
    if "items" in schema:
        plain["items"] = _plain(schema["items"], definitions)
    if "properties" in schema:
        plain["properties"] = {name: _plain(each, definitions) for name, each in schema["properties"].items()}
    elif schema.get("type") == "object":
        plain["additionalProperties"] = True
    return plain


def _one_object(options: list[Schema], definitions: Schema) -> Schema:
    """A union tagged by `type`: one object with the fields of all, and a line of text for each option."""
    tags, lines = [], ["Give `type` and only its own fields; ? marks an optional one."]
    fields: Schema = {}
    for option in options:
        plain = _plain(option, definitions)
        own = {name: field for name, field in plain["properties"].items() if name != "type"}
        tags.append(option["properties"]["type"]["const"])
        lines.append(f"{tags[-1]}({_names(own, plain)}) {plain['description']}")
        fields |= {name: _either(name, fields.get(name, field), field) for name, field in own.items()}
    return {
        "type": "object",
        "description": "\n".join(lines),
        "properties": {"type": {"type": "string", "enum": tags}, **fields},
        "required": ["type"],
    }


def _either(name: str, one: Schema, other: Schema) -> Schema:
    """What two options agree on, for a field that both have."""
    if any(one.get(key) != other.get(key) for key in ("type", "items", "properties")):
        raise TypeError(f"two actions give `{name}` different shapes. Rename one.")
    shared = {key: value for key, value in one.items() if other.get(key) == value}
    if "enum" in one and "enum" in other:
        shared["enum"] = list(dict.fromkeys([*one["enum"], *other["enum"]]))
    return shared


def as_meant(value: Any, schema: Schema) -> Any:
    """Models send an object or a list as JSON text, and null for an argument that they leave out."""
    shape = {"object": dict, "array": list}.get(schema.get("type", ""))
    if shape and isinstance(value, str):
        try:
            decoded = pydantic_core.from_json(value, allow_inf_nan=False)
        except ValueError:
            return value
        value = decoded if isinstance(decoded, shape) else value
    if isinstance(value, list) and "items" in schema:
        return [as_meant(item, schema["items"]) for item in value]
    if isinstance(value, dict) and (fields := schema.get("properties")):
        optional = fields.keys() - schema.get("required", ())
        return {
            name: as_meant(item, fields.get(name, {}))
            for name, item in value.items()
            if item is not None or name not in optional
        }
    return value
