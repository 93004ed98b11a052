"""Our frozen dataclasses as JSON and back. Unlike a pickle, such a file can only ever build those classes."""

import dataclasses
import json
from typing import Any

import numpy as np

from extractml.storage.tags import class_of, class_with_tag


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
        stored = class_of(value)
        names = [field.name for field in dataclasses.fields(value)]
        fields = {stored.stored_names.get(name, name): _encoded(getattr(value, name)) for name in names}
        return {"class": stored.tag, "fields": fields}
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
        case {"class": str(tag), "fields": fields}:
            stored = class_with_tag(tag)
            names = {stored_name: name for name, stored_name in stored.stored_names.items()}
            return stored.load()(**{names.get(key, key): _decoded(item) for key, item in fields.items()})
    return value
