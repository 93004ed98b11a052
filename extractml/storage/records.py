"""Our frozen dataclasses as JSON and back. Unlike a pickle, such a file can only ever build those classes."""

import dataclasses
import json
from typing import Any

import numpy as np
import pydantic_core

from extractml.storage.annotations import annotations_of, conforms
from extractml.storage.tags import class_of, class_with_tag

# Any other, such as text of a stated width, could take far more memory than the file does.
_DTYPES = ("bool", "U", "float32", "float64", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64")
_LONGEST_AXIS = 10**7  # an empty array can claim any length along its other axes


def to_json(value: Any) -> str:
    """Writes records, arrays and plain values as strict JSON."""
    return json.dumps(_encoded(value), ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def from_json(text: str | bytes, expected: Any = Any) -> Any:
    """Reads what `to_json` wrote. Lists come back as tuples.

    Args:
        text: The JSON, which may come from anyone.
        expected: The annotation that the whole must fit.

    Raises:
        ValueError: If it is anything else, or a record's field is not of its annotated type.
    """
    try:
        value = _decoded(parse_json(text))
    except (TypeError, OverflowError, RecursionError) as error:
        raise ValueError("it is malformed") from error
    if not conforms(value, expected):
        raise ValueError("it holds something else")
    return value


def parse_json(text: str | bytes) -> Any:
    """Reads plain JSON, or raises ValueError. It refuses half a character, which could never be written out again."""
    return pydantic_core.from_json(text)


def built(kind: type, fields: dict[str, Any]) -> Any:
    """Makes a record of fields that were read from a file, if each is of its annotated type."""
    annotations = annotations_of(kind)
    for name, value in fields.items():
        if name not in annotations or not conforms(value, annotations[name]):
            raise ValueError(f"the {name!r} of a {kind.__name__} is wrong")
    try:
        return kind(**fields)
    except TypeError as error:
        raise ValueError(f"a {kind.__name__} is incomplete") from error


def _encoded(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return _encoded_array(value)
    if dataclasses.is_dataclass(value):
        stored = class_of(value)
        names = [field.name for field in dataclasses.fields(value)]
        fields = {stored.stored_names.get(name, name): _encoded(getattr(value, name)) for name in names}
        return {"class": stored.tag, "fields": fields}
    if isinstance(value, dict):
        return {"mapping": {key: _encoded(item) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [_encoded(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not np.isfinite(value):
        return {"number": str(value)}  # JSON has no NaN or infinity
    return value


def _encoded_array(array: np.ndarray) -> dict[str, Any]:
    flat = array.ravel().tolist()
    if array.dtype.kind == "f":
        for index in np.flatnonzero(~np.isfinite(array)).tolist():
            flat[index] = str(flat[index])
    dtype = array.dtype.name
    if array.dtype.kind in "UO":
        dtype = "U"
    return {"array": flat, "dtype": dtype, "shape": array.shape}


def _decoded(value: Any) -> Any:
    match value:
        case list():
            return tuple(map(_decoded, value))
        case {"array": list(flat), "dtype": str(dtype), "shape": list(shape)}:
            if dtype not in _DTYPES or not all(0 <= length <= _LONGEST_AXIS for length in shape):
                raise ValueError("an array is malformed")
            return np.array(flat, dtype).reshape(shape)
        case {"number": str(text)}:
            return float(text)
        case {"mapping": dict(mapping)}:
            return {key: _decoded(item) for key, item in mapping.items()}
        case {"class": str(tag), "fields": dict(fields)}:
            stored = class_with_tag(tag)
            names = {stored_name: name for name, stored_name in stored.stored_names.items()}
            return built(stored.load(), {names.get(key, str(key)): _decoded(item) for key, item in fields.items()})
        case dict():
            raise ValueError("a record is malformed")
    return value
