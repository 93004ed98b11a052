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
        specs = [base for base in schema["cls"].__mro__ if issubclass(base, Spec)]
        for spec in reversed(specs):  # a subclass's text wins
            for key, text in _key_docstrings(spec).items():
                described["properties"][key]["description"] = text
        return described


def _key_docstrings(spec: type[Spec]) -> dict[str, str]:
    """The string below each of the class's own fields."""
    definition = ast.parse(inspect.getsource(spec)).body[0]
    assert isinstance(definition, ast.ClassDef)
    docstrings = {}
    for statement, below in pairwise(definition.body):
        match statement, below:
            case ast.AnnAssign(target=ast.Name(id=key)), ast.Expr(value=ast.Constant(value=str(text))):
                docstrings[key] = inspect.cleandoc(text)
    return docstrings


def schema() -> dict[str, Any]:
    """Gives the config's JSON Schema, with which an editor completes and checks configs.

    Returns:
        The schema, ready for `json.dump`.
    """
    return {"$schema": _WithHelp.schema_dialect, **Config.model_json_schema(schema_generator=_WithHelp)}
