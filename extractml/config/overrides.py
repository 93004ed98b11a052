"""Applies a change such as `validation.scheme=kfold` to a config that is not yet checked."""

from typing import Any

from extractml.config.short_forms import long_form
from extractml.config.yaml_text import Document, KeyPath
from extractml.errors import InputError, argument_named

_ARGUMENT = argument_named("overrides")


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

    mapping = document.value
    key, parts = _next_key(parts, mapping)
    path: KeyPath = (key,)
    while parts:
        if mapping.get(key) is None:
            document.mark_overridden(path)
        try:
            mapping[key] = long_form(path, mapping.get(key))
        except ValueError as error:
            raise InputError(f"{_ARGUMENT} {dotted}: {error}.", key=dotted.strip()) from None
        mapping = mapping[key]
        key, parts = _next_key(parts, mapping)
        path = (*path, key)
    mapping[key] = value
    document.mark_overridden(path)


def _next_key(parts: list[str], mapping: dict[str, Any]) -> tuple[str, list[str]]:
    """The first key and the remaining parts. A name may hold dots itself, so the longest key that exists wins."""
    for end in range(len(parts), 1, -1):
        key = ".".join(parts[:end])
        if key in mapping:
            return key, parts[end:]
    return parts[0], parts[1:]
