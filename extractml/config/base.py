"""What every part of the config shares."""

from collections.abc import Callable, Collection
from typing import Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from extractml.errors import nearest


class KeyFault(ValueError):
    """A fault at some key below the spec that finds it, so that the message can give that key's line."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.path = path


class Spec(BaseModel):
    """A frozen part of the config. A field's docstring is its help text in the JSON Schema."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, value: Any) -> Any:
        for key in value if isinstance(value, dict) else ():
            if key not in cls.model_fields:
                raise KeyFault(f"unknown key. {nearest(str(key), cls.model_fields)}", key)
        return value


def require(name: str, known: Collection[str], kind: str, *path: str | int) -> None:
    if name not in known:
        raise KeyFault(f"there is no {kind} '{name}'. {nearest(name, known)}", *path)


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def one_or_more(item: Any) -> BeforeValidator:
    """Lets a list of one be written without its brackets."""
    return BeforeValidator(_listed, json_schema_input_type=item | list[item])


def short_for(key: str) -> Callable[[Any], Any]:
    """Lets a mapping be written as the text of its main key, as `dataset: runs.csv` is."""
    return lambda value: {key: value} if isinstance(value, str) else value
