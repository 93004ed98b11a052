"""A config file and its `--set` changes to a checked `Config`, or to one message that says where it is wrong."""

import copy
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from extractml.config.base import KeyFault, short_for
from extractml.config.models.families import ModelSpec
from extractml.config.study import DEFAULT_MODELS, Config, by_name
from extractml.config.yaml_text import MOST_BYTES, Document, KeyPath
from extractml.errors import InputError, nearest

NO_FILE = "-"  # the path of a table that comes from standard input or from memory

_Checked = TypeVar("_Checked")
_TABLE_ENDINGS = {".csv", ".tsv", ".xlsx", ".xls", ".ods"}
# What a short form stands for, so that `--set` can reach inside it.
_LONG_FORMS = {"dataset": short_for("path"), "factors": by_name, "responses": by_name}


def load_config(path: str | Path, overrides: Sequence[str] = (), seed: int | None = None) -> Config:
    """Reads and checks a config file. Its table's path comes back absolute."""
    path = Path(path)
    return config_of(read_document(path), path.parent, overrides, seed)


def parse_config(text: str | bytes, source: str) -> Config:
    """Checks a config's text, as if it were in the file `source`. No file is read."""
    path = Path(source)
    return config_of(_parse_document(text, source, path.stem), path.parent)


def read_document(path: Path) -> Document:
    """A config file's values and lines, not yet checked."""
    if path.suffix.lower() in _TABLE_ENDINGS:
        raise InputError(f"{path} is a table, not a config. Write a config for it with: extractml init {path}")
    if not path.is_file():
        raise InputError(f"{path}: there is no such config file. `extractml init TABLE` writes one.")
    with path.open("rb") as file:
        return _parse_document(file.read(MOST_BYTES + 1), str(path), path.stem)


def config_of(document: Document, folder: Path, overrides: Sequence[str] = (), seed: int | None = None) -> Config:
    """Checks a document, which stays as it is, after the changes. The table's path counts from `folder`."""
    document = copy.deepcopy(document)
    for override in overrides:
        _apply(override, document)
    if seed is not None:
        _apply(f"seed={seed}", document)
    config = _checked(Config.model_validate, document)
    return _with_table_settled(config, folder)


def _parse_document(text: str | bytes, source: str, default_name: str) -> Document:
    document = Document.parse(text, source)
    if not isinstance(document.value, dict):
        raise document.error((), "a config needs the keys dataset, factors and responses; see `extractml init`.")
    document.value.setdefault("name", default_name)
    return document


def _with_table_settled(config: Config, folder: Path) -> Config:
    """Makes the table's path absolute, and names the block column of a blocked design."""
    if config.dataset is None:
        return config
    settled = {}
    if config.dataset.path != NO_FILE:
        # A config written on Windows has to work elsewhere too.
        written = Path(config.dataset.path.replace("\\", "/"))
        settled["path"] = str((folder / written.expanduser()).resolve())
    if config.design and config.design.blocks > 1:
        settled["block"] = config.dataset.block or "block"  # the run sheet's column, which a fit must not ignore
    return config.model_copy(update={"dataset": config.dataset.model_copy(update=settled)})


def load_model_spec(spec: Any) -> ModelSpec:
    return _checked(_model_adapter().validate_python, Document("model", spec))


@cache
def _model_adapter() -> TypeAdapter[ModelSpec]:
    return TypeAdapter(ModelSpec)


def _apply(override: str, document: Document) -> None:
    dotted, equals, text = override.partition("=")
    if not equals or not dotted.strip():
        raise InputError(f"--set {override}: write it as dotted.key=value, for example validation.scheme=kfold.")
    value = Document.parse(text, f"--set {dotted}").value
    parts, node = dotted.strip().split("."), document.value
    if len(parts) > 1 and parts[0] == "models":
        node.setdefault("models", copy.deepcopy(DEFAULT_MODELS))
    if len(parts) > 1 and parts[0] in _LONG_FORMS and parts[0] in node:
        try:
            node[parts[0]] = _LONG_FORMS[parts[0]](node[parts[0]])
        except ValueError as error:
            raise document.error((parts[0],), str(error)) from None
    path: KeyPath = ()
    while True:
        # A name may hold dots itself, so the longest key that exists wins.
        length = next((end for end in range(len(parts), 1, -1) if ".".join(parts[:end]) in node), 1)
        key, parts = ".".join(parts[:length]), parts[length:]
        path = (*path, key)
        if not parts:
            break
        if node.get(key) is None:
            node[key], document.lines[path] = {}, 0
        if not isinstance(node[key], dict):
            raise InputError(f"--set {dotted}: '{key}' is {node[key]!r}, which has no keys. Set '{key}' as a whole.")
        node = node[key]
    node[key] = value
    document.lines = {known: line for known, line in document.lines.items() if known[: len(path)] != path} | {path: 0}


def _checked(validate: Callable[[Any], _Checked], document: Document) -> _Checked:
    try:
        return validate(document.value)
    except ValidationError as error:
        faults = [_explained(fault, document.value) for fault in error.errors()]
    # Each form that a value may take complains; the one that got deepest is what the user meant.
    path = max((path for path, _ in faults if path[: len(faults[0][0])] == faults[0][0]), key=len)
    messages = list(dict.fromkeys(message for place, message in faults if place == path))
    if len(messages) > 1 and all(message.startswith("should be ") for message in messages):
        choices = ", or ".join(message.removeprefix("should be ").rpartition(", not ")[0] for message in messages)
        messages = [f"should be {choices}, not {messages[0].rpartition(', not ')[2]}"]
    raise document.error(path, messages[0] if messages[0].endswith((".", "?")) else f"{messages[0]}.")


def _explained(fault: ErrorDetails, value: Any) -> tuple[KeyPath, str]:
    path: KeyPath = ()
    for part in fault["loc"]:  # it also holds the names of unions' members, which the user never wrote
        in_list = isinstance(value, list) and isinstance(part, int) and part < len(value)
        if in_list or (isinstance(value, dict) and part in value):
            path, value = (*path, part), value[part]
    context, given = fault.get("ctx", {}), fault["input"]
    match fault["type"]:
        case "value_error":
            cause = context["error"]
            return (*path, *(cause.path if isinstance(cause, KeyFault) else ())), str(cause)
        case "missing" if isinstance(given, dict):
            return (*path, fault["loc"][-1]), "this key is needed, but missing"
        case "union_tag_not_found":
            return path, f"the key {context['discriminator']} is needed, but missing"
        case "union_tag_invalid":
            tags = context["expected_tags"].replace("'", "").split(", ")
            return (
                *path,
                context["discriminator"].strip("'"),
            ), f"unknown: '{context['tag']}'. {nearest(context['tag'], tags)}"
        case "model_type" | "model_attributes_type" | "dict_type":
            wanted = "should be a mapping of keys to values"
        case "tuple_type" | "list_type":
            wanted = "should be a list, as in [a, b]"
        case _:
            wanted = fault["msg"].removeprefix("Input ").partition(", unable to parse")[0].replace("Tuple", "the list")
    return path, f"{wanted}, not {'nothing' if given is None else repr(given)[:80]}"
