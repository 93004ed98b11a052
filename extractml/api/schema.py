"""`schema`: the config's JSON Schema."""

from typing import Any

from extractml.config.study import Config


def schema() -> dict[str, Any]:
    """For an editor to complete and check configs with."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **Config.model_json_schema()}
