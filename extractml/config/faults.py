"""Finds all the faults of a config that was refused, and words each for its author."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from extractml.config.base import KeyFault, UnknownKey
from extractml.config.dataset import FactorSpec
from extractml.config.models.families import ModelSpec
from extractml.config.optimize import GoalSpec, OptimizeSpec
from extractml.config.references import References
from extractml.config.study import DEFAULT_MODELS, by_name
from extractml.config.yaml_text import Document, KeyPath
from extractml.errors import InputError, nearest

_MISSING = "this key is needed, but missing"
_LONGEST_QUOTE = 80  # characters of a bad value that a message repeats


@dataclass(frozen=True)
class ConfigFault:
    """What is wrong at one key."""

    path: KeyPath
    message: str
    unknown_key: UnknownKey | None = None


@cache
def model_adapter() -> TypeAdapter[ModelSpec]:
    """Checks one entry of `models`."""
    return TypeAdapter(ModelSpec)


def report(faults: list[ConfigFault], document: Document) -> InputError:
    """One error with each of the faults, in the order of the file."""
    errors = []
    for fault in sorted(dict.fromkeys(faults), key=lambda fault: document.position(fault.path)):
        message = fault.message
        if not message.endswith((".", "?")):
            message += "."
        errors.append(document.error(fault.path, message))
    if len(errors) == 1:
        return errors[0]
    return InputError.of_all(errors)


def value_faults(error: ValidationError, values: Any) -> list[ConfigFault]:
    """Unknown keys, missing keys and bad values: one fault for each key."""
    complaints = [_explained(details, values) for details in error.errors()]
    # Each form that a value may take complains; the one that got deepest is what the user meant.
    above_others = {fault.path[:end] for fault in complaints for end in range(len(fault.path))}
    by_path: dict[KeyPath, list[ConfigFault]] = {}
    for fault in complaints:
        if fault.path not in above_others:
            by_path.setdefault(fault.path, []).append(fault)
    faults = [_merged(alike) for alike in by_path.values()]
    return [fault for fault in faults if not (fault.message == _MISSING and _may_be_misspelt(fault.path, faults))]


def reference_faults(values: dict[str, Any], found: list[ConfigFault]) -> list[ConfigFault]:
    """Undefined names, as far as the parts that can be read show them. `found` holds the faults of the values."""
    factors = None
    written_factors = _entries(values.get("factors"))
    if written_factors is not None:
        factors = {name: _valid(FactorSpec.model_validate, spec) for name, spec in written_factors.items()}

    written_models = values.get("models")
    if "models" not in values and not _may_be_misspelt(("models",), found):
        written_models = DEFAULT_MODELS
    models = None
    if written_models and isinstance(written_models, dict):
        models = {label: _valid(model_adapter().validate_python, spec) for label, spec in written_models.items()}

    references = References(factors, _entries(values.get("responses")), models)
    faults = [ConfigFault(fault.path, str(fault)) for fault in references.faults()]
    for entry, index in _optimize_entries(values.get("optimize")):
        part = _valid(OptimizeSpec.model_validate, entry)
        if part is None:
            continue
        for fault in references.in_optimize(part):
            path = fault.path
            if index is not None:  # checked alone, it was the first of its list
                path = (*path[:2], index, *path[3:])
            faults.append(ConfigFault(path, str(fault)))
    return faults


def _entries(section: Any) -> dict[str, Any] | None:
    """The factors or responses by name; None if not even their names can be read."""
    entries = _valid(by_name, section)
    if entries and isinstance(entries, dict):
        return entries
    return None


def _optimize_entries(section: Any) -> Iterator[tuple[dict[str, Any], int | None]]:
    """Each entry of `optimize` as a section of its own, with its index if it is from a list."""
    if not isinstance(section, dict):
        return
    for key, value in section.items():
        if key == "constraints" and isinstance(value, list):
            for index, constraint in enumerate(value):
                yield {key: [constraint]}, index
        elif key in ("model", "goals", "bounds", "fixed") and isinstance(value, dict):
            for name, setting in value.items():
                yield {key: {name: setting}}, None
        else:
            yield {key: value}, None


def _valid(validate: Any, value: Any) -> Any:
    """The checked value, or None where it has a fault of its own."""
    try:
        return validate(value)
    except ValueError:
        return None


def _may_be_misspelt(path: KeyPath, faults: list[ConfigFault]) -> bool:
    """Whether an unknown key beside an absent one may have been meant as that one."""
    return any(
        fault.unknown_key is not None and fault.path[:-1] == path[:-1] and fault.unknown_key.may_mean(str(path[-1]))
        for fault in faults
    )


def _merged(alike: list[ConfigFault]) -> ConfigFault:
    """One fault from the complaints of the forms that a value may take: "should be A, or B, not C"."""
    messages = list(dict.fromkeys(fault.message for fault in alike))
    if len(messages) == 1 or not all(message.startswith("should be ") for message in messages):
        return alike[0]
    forms = [message.removeprefix("should be ").rpartition(", not ")[0] for message in messages]
    given = messages[0].rpartition(", not ")[2]
    return replace(alike[0], message=f"should be {', or '.join(forms)}, not {given}")


def _explained(details: ErrorDetails, values: Any) -> ConfigFault:
    """One of pydantic's complaints, in the config's own terms."""
    path = _written_path(details["loc"], values)
    context = details.get("ctx", {})
    given = details["input"]
    match details["type"]:
        case "extra_forbidden" if _is_misplaced_goal(path):
            return ConfigFault(path, f"this belongs under `optimize`, as in `goals: {{{path[1]}: {{{path[2]}: ...}}}}`")
        case "extra_forbidden":
            return ConfigFault(path, given.message, given)
        case "value_error":
            cause = context["error"]
            if isinstance(cause, KeyFault):
                path = (*path, *cause.path)
            return ConfigFault(path, str(cause))
        case "missing" if isinstance(given, dict):
            return ConfigFault((*path, details["loc"][-1]), _MISSING)
        case "union_tag_not_found":
            return ConfigFault(path, f"the key {context['discriminator']} is needed, but missing")
        case "union_tag_invalid":
            key = context["discriminator"].strip("'")
            tags = context["expected_tags"].replace("'", "").split(", ")
            return ConfigFault((*path, key), f"unknown: '{context['tag']}'. {nearest(context['tag'], tags)}")
        case "model_type" | "model_attributes_type" | "dict_type":
            wanted = "should be a mapping of keys to values"
        case "tuple_type" | "list_type":
            wanted = "should be a list, as in [a, b]"
        case _:
            wanted = details["msg"].removeprefix("Input ").partition(", unable to parse")[0]
            wanted = wanted.replace("Tuple", "the list")
    if given is None:
        return ConfigFault(path, f"{wanted}, not nothing")
    return ConfigFault(path, f"{wanted}, not {repr(given)[:_LONGEST_QUOTE]}")


def _is_misplaced_goal(path: KeyPath) -> bool:
    """Whether a key of a goal, such as `at_most`, was written beside its factor or response."""
    return len(path) == 3 and path[0] in ("factors", "responses") and path[2] in GoalSpec.model_fields


def _written_path(location: KeyPath, value: Any) -> KeyPath:
    """pydantic's location without the names of unions' members, which the user never wrote."""
    path: KeyPath = ()
    for part in location:
        in_list = isinstance(value, list) and isinstance(part, int) and part < len(value)
        in_mapping = isinstance(value, dict) and part in value
        if in_list or in_mapping:
            path = (*path, part)
            value = value[part]
    return path
