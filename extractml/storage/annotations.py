"""Checks what was read from a file against the annotation that says what it should be."""

from collections.abc import Mapping
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

import numpy as np

_LARGEST_INTEGER = 2**63 - 1  # that numpy can hold


@cache
def annotations_of(kind: type) -> dict[str, Any]:
    """The type of each field of a dataclass or a TypedDict."""
    return get_type_hints(kind)


def conforms(value: Any, annotation: Any) -> bool:
    """Whether a value is of the annotated type, down to its items. A record's fields are checked as it is built."""
    origin = get_origin(annotation)
    arguments = get_args(annotation)
    if annotation is Any:
        return True
    if origin in (Union, UnionType):
        return any(conforms(value, option) for option in arguments)
    if origin is Annotated:
        return conforms(value, arguments[0])
    if origin is Literal:
        return isinstance(value, str | int | None) and value in arguments
    if origin is np.ndarray:
        return _is_array_of(value, arguments[1])
    if origin in (dict, Mapping):
        return isinstance(value, dict) and all(conforms(item, arguments[1]) for item in value.values())
    if origin is not None:
        return _is_sequence_of(value, origin, arguments)
    return _is_instance(value, annotation)


def faulty_key(mapping: dict[str, Any], typed_dict: type) -> str | None:
    """The first key of a TypedDict that a mapping lacks, or under which it holds something else."""
    for key, annotation in annotations_of(typed_dict).items():
        if key not in mapping or not conforms(mapping[key], annotation):
            return key
    return None


def _is_array_of(value: Any, dtype: Any) -> bool:
    if not isinstance(value, np.ndarray):
        return False
    (scalar,) = get_args(dtype)
    return scalar is Any or np.issubdtype(value.dtype, get_origin(scalar) or scalar)


def _is_sequence_of(value: Any, origin: type, items: tuple[Any, ...]) -> bool:
    if not isinstance(value, tuple | list):
        return False
    has_fixed_length = origin is tuple and items[-1] is not ...
    if has_fixed_length:
        return len(value) == len(items) and all(map(conforms, value, items))
    return all(conforms(item, items[0]) for item in value)


def _is_instance(value: Any, kind: type) -> bool:
    if kind is float and isinstance(value, float):
        return True
    if kind in (int, float):
        return type(value) is int and abs(value) <= _LARGEST_INTEGER
    if is_typeddict(kind):
        return isinstance(value, dict) and faulty_key(value, kind) is None
    if getattr(kind, "_is_protocol", False):
        return all(hasattr(value, name) for name in vars(kind) if not name.startswith("_"))
    return isinstance(value, kind)
