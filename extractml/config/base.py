"""What every part of the config shares."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from extractml.errors import nearest


class KeyFault(ValueError):
    """A fault at some key below the spec that finds it, so that the message can give that key's line."""

    def __init__(self, message: str, *path: str | int) -> None:
        super().__init__(message)
        self.path = path


@dataclass(frozen=True)
class UnknownKey:
    """Takes the place of an unknown key's value, so that pydantic's complaint carries the keys that are known."""

    key: str
    known: tuple[str, ...]

    @property
    def message(self) -> str:
        return f"unknown key. {nearest(self.key, self.known)}"

    def may_mean(self, key: str) -> bool:
        """Whether `key` is the nearest known key, or none is near."""
        closest = get_close_matches(self.key.casefold(), self.known, n=1)
        return not closest or closest == [key]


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
    def _mark_unknown_keys(cls, value: Any) -> Any:
        """Raising here would hide the faults of the other keys."""
        if not isinstance(value, dict):
            return value
        known = tuple(cls.model_fields)
        return value | {key: UnknownKey(str(key), known) for key in value if key not in known}


def require(name: str, known: Collection[str], kind: str, *path: str | int) -> None:
    """Refuses a name that is not among those of its kind, and offers the nearest."""
    if name not in known:
        raise KeyFault(f"there is no {kind} '{name}'. {nearest(name, known)}", *path)


def _listed(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return value
    return [value]


def one_or_more(item: Any) -> BeforeValidator:
    """Lets a list of one be written without its brackets."""
    return BeforeValidator(_listed, json_schema_input_type=item | list[item])


def short_for(key: str) -> Callable[[Any], Any]:
    """Lets a mapping be written as the text of its main key, as `dataset: runs.csv` is."""

    def spelt_out(value: Any) -> Any:
        if isinstance(value, str):
            return {key: value}
        return value

    return spelt_out
