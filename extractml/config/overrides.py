"""Applies a change such as `validation.scheme=kfold` to a config that is not yet checked."""

import copy
from typing import Any

from extractml.config.base import short_for
from extractml.config.study import DEFAULT_MODELS, by_name
from extractml.config.yaml_text import Document, KeyPath
from extractml.errors import InputError, argument_named

_ARGUMENT = argument_named("overrides")
# What a short form stands for, so that a change can reach inside it.
_LONG_FORMS = {"dataset": short_for("path"), "factors": by_name, "responses": by_name}


def apply_override(override: str, document: Document) -> None:
    """Sets the key that `dotted.key=value` names, making the mappings above it where they are absent."""
    dotted, equals, text = override.partition("=")
    if not equals or not dotted.strip():
        raise InputError(f"{_ARGUMENT} {override}: write it as dotted.key=value, for example validation.scheme=kfold.")
    try:
        value = Document.parse(text, f"{_ARGUMENT} {dotted}").value
    except InputError as error:
        raise InputError(str(error), key=dotted.strip()) from None  # its line is none of the file's
    parts = dotted.strip().split(".")
    if len(parts) > 1:
        _spell_out(parts[0], document)

    mapping = document.value
    key, parts = _next_key(parts, mapping)
    path: KeyPath = (key,)
    while parts:
        if mapping.get(key) is None:
            mapping[key] = {}
            document.mark_overridden(path)
        if not isinstance(mapping[key], dict):
            message = f"'{key}' is {mapping[key]!r}, which has no keys. Set '{key}' as a whole."
            raise InputError(f"{_ARGUMENT} {dotted}: {message}", key=dotted.strip())
        mapping = mapping[key]
        key, parts = _next_key(parts, mapping)
        path = (*path, key)
    mapping[key] = value
    document.mark_overridden(path)


def _spell_out(section: str, document: Document) -> None:
    """Replaces a section's default or short form by the mapping that it stands for."""
    if section == "models":
        document.value.setdefault("models", copy.deepcopy(DEFAULT_MODELS))
    if section in _LONG_FORMS and section in document.value:
        try:
            document.value[section] = _LONG_FORMS[section](document.value[section])
        except ValueError as error:
            raise document.error((section,), str(error)) from None


def _next_key(parts: list[str], mapping: dict[str, Any]) -> tuple[str, list[str]]:
    """The first key and the remaining parts. A name may hold dots itself, so the longest key that exists wins."""
    for end in range(len(parts), 1, -1):
        key = ".".join(parts[:end])
        if key in mapping:
            return key, parts[end:]
    return parts[0], parts[1:]
