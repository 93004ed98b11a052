"""Our frozen dataclasses as JSON and back. Unlike a pickle, such a file can only ever build those classes."""

import dataclasses
import json
from importlib import import_module
from typing import Any

import numpy as np

_STORED_PACKAGES = ("models", "tables", "findings", "validation")


def to_json(value: Any) -> str:
    return json.dumps(_encoded(value), ensure_ascii=False, allow_nan=False, separators=(",", ":"))


def from_json(text: str | bytes) -> Any:
    return _decoded(json.loads(text))


def _encoded(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        flat = value.ravel().tolist()
        if value.dtype.kind == "f":
            for index in np.flatnonzero(~np.isfinite(value)).tolist():
                flat[index] = str(flat[index])
        return {"array": flat, "dtype": "U" if value.dtype.kind in "UO" else value.dtype.name, "shape": value.shape}
    if dataclasses.is_dataclass(value):
        name = f"{type(value).__module__.removeprefix('extractml.')}.{type(value).__name__}"
        return {
            "class": name,
            "fields": {field.name: _encoded(getattr(value, field.name)) for field in dataclasses.fields(value)},
        }
    if isinstance(value, dict):
        return {"mapping": {key: _encoded(item) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [_encoded(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return {"number": str(value)} if isinstance(value, float) and not np.isfinite(value) else value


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
        case {"class": str(name), "fields": fields}:
            return _stored_class(name)(**{key: _decoded(item) for key, item in fields.items()})
    return value


def _stored_class(name: str) -> Any:
    module, _, short = name.rpartition(".")
    if module.partition(".")[0] in _STORED_PACKAGES:
        found = getattr(import_module(f"extractml.{module}"), short)
        if dataclasses.is_dataclass(found):
            return found
    raise ValueError(f"unknown class {name}")
