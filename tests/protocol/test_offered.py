import json
from typing import get_args

import jsonschema
import pytest

from daytwo.protocol.actions import Action
from daytwo.protocol.tools import TOOLS

ACTIONS = get_args(get_args(Action)[0])
PROPOSE = TOOLS["propose"]
SCALE = {"type": "k8s.scale", "object": "deployment/shop/api", "replicas": 3}
CODEX_DROPS = ("minimum", "maximum", "default")


def proposal(action, **more):
    return {"action": action, "target": "deployment/shop/api", "undo": "Scale back.", **more}


def nodes(schema):
    yield schema
    for child in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
        yield from nodes(child)


@pytest.mark.parametrize("name", TOOLS)
def test_every_tool_fits_what_the_agents_pass_on_whole(name):
    schema = TOOLS[name].schema()
    jsonschema.Draft202012Validator.check_schema(schema)
    for node in nodes(schema):
        assert isinstance(node["type"], str) and not {"$ref", "anyOf", "oneOf", "const"} & set(node)
        for keyword in CODEX_DROPS:
            node.pop(keyword, None)
        if node["type"] == "object":
            node.setdefault("properties", {})  # Codex adds this before it measures
    assert len(json.dumps(schema, separators=(",", ":")).encode()) <= 5000
    assert len(TOOLS[name].summary) <= 1024  # Azure's limit; Claude Code cuts at 2,048


@pytest.mark.parametrize("model", ACTIONS, ids=lambda model: model.model_fields["type"].default)
def test_every_action_is_offered_with_its_fields_and_its_meaning(model):
    action, tag = PROPOSE.schema()["properties"]["action"], model.model_fields["type"].default
    (line,) = [line for line in action["description"].splitlines() if line.startswith(f"{tag}(")]
    assert tag in action["properties"]["type"]["enum"] and " ".join(model.__doc__.split()) in line
    for name, field in model.model_json_schema()["properties"].items():
        assert name == "type" or name in line.partition(")")[0]
        assert set(field.get("enum", ())) <= set(action["properties"][name].get("enum", ()))


@pytest.mark.parametrize("name", TOOLS)
def test_an_arguments_description_says_all_that_holmes_would_drop_below_it(name):
    for argument in TOOLS[name].schema()["properties"].values():
        for node in nodes(argument):
            assert node is argument or "description" not in node
            assert all(choice in argument["description"] for choice in node.get("enum", ()))


def test_a_nested_fields_meaning_and_whether_it_is_needed_are_kept():
    lines = TOOLS["diagnose"].schema()["properties"]["evidence"]["description"].splitlines()
    assert "evidence{observation?,quote}" in lines
    assert "evidence.quote: Copied exactly from what you were shown." in lines


@pytest.mark.parametrize("schema", [PROPOSE.schema(), PROPOSE.exact_schema()], ids=["offered", "exact"])
def test_an_action_is_an_object_that_needs_its_type(schema):
    assert schema["properties"]["action"]["type"] == "object"
    jsonschema.validate(proposal(SCALE), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(proposal({"object": "deployment/shop/api", "replicas": 3}), schema)


@pytest.mark.parametrize(
    ("tool", "sent", "meant"),
    [
        ("propose", proposal(json.dumps(SCALE)), proposal(SCALE)),
        ("propose", proposal(SCALE | {"commit": None}, bound=None), proposal(SCALE)),
        (
            "propose",
            proposal({"type": "k8s.patch", "patch": '{"spec": {"paused": null}}'}),
            proposal({"type": "k8s.patch", "patch": {"spec": {"paused": None}}}),
        ),
        ("detect", {"evidence": '[{"quote": "[1]"}]'}, {"evidence": [{"quote": "[1]"}]}),
        ("detect", {"evidence": ['{"quote": "{}"}']}, {"evidence": [{"quote": "{}"}]}),
    ],
)
def test_json_text_and_nulls_are_read_as_they_were_meant(tool, sent, meant):
    assert TOOLS[tool].as_meant(sent) == meant


@pytest.mark.parametrize(
    "sent",
    [proposal("scale it"), proposal("[1]"), proposal(None), proposal(SCALE, typo=None), proposal("[" * 9999)],
)
def test_a_mistake_is_left_for_the_gateway_to_refuse(sent):
    assert PROPOSE.as_meant(sent) == sent
