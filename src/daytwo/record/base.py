"""The base of everything that is stored."""

from pydantic import BaseModel, ConfigDict

FORMAT_VERSION = 3


class Stored(BaseModel):
    """Unknown fields are ignored, so that a record from a later release opens as far as it can."""

    model_config = ConfigDict(extra="ignore", frozen=True, use_attribute_docstrings=True, defer_build=True)
