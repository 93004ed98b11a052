"""Spells out a config's short forms and defaults, so that a change can reach inside them."""

import copy
from typing import Any

from extractml.config.study import DEFAULT_MODELS, by_name
from extractml.config.yaml_text import KeyPath


def long_form(path: KeyPath, value: Any) -> dict[str, Any]:
    """The mapping that a key's value stands for. The value is None if the key is absent.

    Raises:
        ValueError: If it stands for no mapping.
    """
    match path, value:
        case ("models",), None:
            return copy.deepcopy(DEFAULT_MODELS)
        case _, None:
            return {}
        case ("factors" | "responses",), str() | list() | dict():
            return by_name(value)
        case _, dict():
            return value
        case ("dataset",), str():
            return {"path": value}
        case ("optimize", "goals", _), str():
            return {"goal": value}
        case ("models", _, "tuner"), str():
            return {"method": value}
    raise ValueError(f"'{path[-1]}' is {value!r}, which has no keys. Set '{path[-1]}' as a whole")
