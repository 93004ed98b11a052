"""Our frozen dataclasses as JSON and back. Unlike a pickle, such a file can only ever build those classes."""

import dataclasses
import json
from typing import Any

import numpy as np

from extractml.storage.tags import class_of, class_with_tag


def to_json(value: Any) -> str:
    """Writes records, arrays and plain values as strict JSON."""
    return json.dumps(_encoded(value), ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def from_json(text: str | bytes) -> Any:
    """Reads what `to_json` wrote. Lists come back as tuples."""
    return _decoded(json.loads(text))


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
        case {"array": flat, "dtype": dtype, "shape": shape}:
            return np.array(flat, dtype).reshape(shape)
        case {"number": text}:
            return float(text)
        case {"mapping": mapping}:
            return {key: _decoded(item) for key, item in mapping.items()}
        case {"class": str(tag), "fields": fields}:
            stored = class_with_tag(tag)
            names = {stored_name: name for name, stored_name in stored.stored_names.items()}
            return stored.load()(**{names.get(key, key): _decoded(item) for key, item in fields.items()})
    return value
