"""The base of everything that a candidate sends."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field


def _require_the_tag(schema: dict[str, Any]) -> None:
    """An action's `type` has a default for Python's sake, but the gateway tells actions apart by it."""
    if "const" in schema["properties"].get("type", ()):
        schema["required"] = ["type", *schema.get("required", ())]


class Request(BaseModel):
    """An unknown field is refused, so that a typo never passes in silence."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        defer_build=True,
        json_schema_extra=_require_the_tag,
    )


Name = Annotated[str, Field(min_length=1, max_length=300)]
Text = Annotated[str, Field(min_length=1, max_length=4000)]
