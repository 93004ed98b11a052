"""`schema`: the config's JSON Schema."""

import ast
import inspect
from itertools import pairwise
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from extractml.config.base import Spec
from extractml.config.study import Config


class _WithHelp(GenerateJsonSchema):
    """Adds each key's docstring. pydantic can do that itself, but would then parse the source at every start."""

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        described = super().model_schema(schema)
        for spec in reversed([base for base in schema["cls"].__mro__ if issubclass(base, Spec)]):
            for key, below in pairwise(ast.parse(inspect.getsource(spec)).body[0].body):  # type: ignore[attr-defined]
                match key, below:
                    case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                        described["properties"][name]["description"] = inspect.cleandoc(text)
        return described


def schema() -> dict[str, Any]:
    """For an editor to complete and check configs with."""
    return {"$schema": _WithHelp.schema_dialect, **Config.model_json_schema(schema_generator=_WithHelp)}
