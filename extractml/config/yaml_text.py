"""YAML text to plain values, remembering each key's line.

Scalars follow YAML 1.2, where `1e-3` is a number and `no` and `1:40` are text. Nothing in a file can run code.
"""

import math
import os
import re
from collections.abc import KeysView, Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml
from pydantic import BaseModel

from extractml.errors import InputError, argument_named

# Far beyond any real config, yet small enough that a wrong file is refused at once.
MOST_BYTES = 1_000_000
MOST_VALUES = 100_000
DEEPEST = 30

KeyPath = tuple[str | int, ...]

_OVERRIDDEN = 0  # in place of the line of a key that an override has set
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x85\u2028\u2029]")
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_WHOLE = re.compile(r"[-+]?(0|[1-9][0-9]{0,30})")
_NUMBER = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_BACKSLASH = (
    "inside double quotes a backslash starts an escape, such as \\t for a tab. "
    "Write a Windows path without quotes, in single quotes, or with forward slashes."
)


@dataclass
class Document:
    """A config's values before they are checked, with the line of each key."""

    source: str  # for messages
    value: Any = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    _values: int = 0

    @classmethod
    def parse(cls, text: str | bytes, source: str) -> "Document":
        """Reads YAML text. Messages call it `source`."""
        document = cls(source)
        if len(text) > MOST_BYTES:
            raise InputError(f"{source}: a config holds at most {MOST_BYTES:,} bytes. Is this the table?")
        try:
            node = yaml.compose(text, yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            raise _syntax_error(error, source, text) from None
        except yaml.YAMLError:
            raise InputError(
                f"{source}: this is not UTF-8 text. Save the config as UTF-8 (Save As, Encoding)."
            ) from None
        except RecursionError:
            raise InputError(f"{source}: settings nest at most {DEEPEST} deep.") from None
        if node is not None:
            document.value = document._build(node, ())
        return document

    @classmethod
    def of(cls, value: Any, source: str) -> "Document":
        """A copy of Python values, in the plain types that a file would give."""
        document = cls(source)
        document.value = document._copy(value, ())
        return document

    def _copy(self, value: Any, path: KeyPath) -> Any:
        self._count_value(path)
        if isinstance(value, BaseModel):
            value = value.model_dump(mode="json", exclude_unset=True)
        elif hasattr(value, "tolist"):  # numpy's numbers and arrays, and a DataFrame's columns
            value = value.tolist()
        if isinstance(value, Mapping):
            return {str(key): self._copy(item, (*path, str(key))) for key, item in value.items()}
        if isinstance(value, list | tuple | range | KeysView):
            return [self._copy(item, (*path, index)) for index, item in enumerate(value)]
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        return value

    def _count_value(self, path: KeyPath) -> None:
        """Refuses a document that aliases would blow up."""
        self._values += 1
        if self._values > MOST_VALUES or len(path) > DEEPEST:
            limit = f"at most {MOST_VALUES:,} values, nested {DEEPEST} deep"
            raise InputError(f"{self.source}: with its aliases expanded, a config holds {limit}.")

    def _build(self, node: yaml.Node, path: KeyPath) -> Any:
        """The plain value of a node, whose lines are noted on the way."""
        self.lines.setdefault(path, node.start_mark.line + 1)
        self._count_value(path)
        if isinstance(node, yaml.SequenceNode):
            return [self._build(item, (*path, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path)
        assert isinstance(node, yaml.ScalarNode)
        if node.style == '"' and _CONTROL_CHARACTER.search(node.value):
            raise self.error(path, _BACKSLASH)
        if node.style:  # quoted, so it is text
            return node.value
        return _plain(node.value)

    def _mapping(self, node: yaml.MappingNode, path: KeyPath) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self.error(path, "a key must be a plain name; put a name with brackets in quotes.")
            place = (*path, key.value)
            earlier_line = self.lines.get(place)
            self.lines[place] = key.start_mark.line + 1
            if key.value in mapping:
                raise self.error(place, f"this key is repeated from line {earlier_line}. Keep one of them.")
            # YAML reads {a:6} and {a: 5,5} as holding a key with no value.
            if node.flow_style and not key.style and value.value == "" and not value.style:
                if ":" in key.value:
                    raise self.error(place, "put a space after the colon.")
                if key.value.isdigit():
                    raise self.error(path, "a comma separates keys here; write numbers with a decimal point.")
            mapping[key.value] = self._build(value, place)
        return self._with_merges(mapping, path)

    def _with_merges(self, mapping: dict[str, Any], path: KeyPath) -> dict[str, Any]:
        """Replaces the key `<<` by the keys of the mappings that it names. The mapping's own keys win."""
        bases = mapping.pop("<<", [])
        if not isinstance(bases, list):
            bases = [bases]
        for base in bases:
            if not isinstance(base, dict):
                raise self.error((*path, "<<"), "only a mapping can be merged in.")
            mapping = base | mapping
        return mapping

    def mark_overridden(self, path: KeyPath) -> None:
        """Notes that a key, and all below it, no longer comes from the file."""
        self.lines = {known: line for known, line in self.lines.items() if known[: len(path)] != path}
        self.lines[path] = _OVERRIDDEN

    def position(self, path: KeyPath) -> tuple[float, list[int]]:
        """Sorts keys as they were written: by line, and then by their places in the mappings and lists."""
        places = []
        value = self.value
        for part in path:
            keys: list[str | int] = []
            if isinstance(value, dict):
                keys = list(value)
            elif isinstance(value, list):
                keys = list(range(len(value)))
            if part not in keys:
                places.append(len(keys))
                break
            places.append(keys.index(part))
            value = value[part]
        return self._line(path) or math.inf, places

    def error(self, path: KeyPath, message: str) -> InputError:
        """An error that names the file, the line of the nearest key that was written, and the key's path."""
        key = ".".join(map(str, path))
        line = self._line(path)
        place = self.source
        if line == _OVERRIDDEN:
            place += f", as changed by {argument_named('overrides')}"
        elif line is not None:
            place += f", line {line}"
        if path:
            place += f": {key}"
        return InputError(f"{place}: {message}", key=key or None, line=line or None)

    def _line(self, path: KeyPath) -> int | None:
        for end in range(len(path), 0, -1):
            if path[:end] in self.lines:
                return self.lines[path[:end]]
        return None


def _plain(text: str) -> Any:
    """What a scalar without quotes means."""
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if _WHOLE.fullmatch(text):
        return int(text)
    if _NUMBER.fullmatch(text):
        return float(text)
    return text


def _syntax_error(error: yaml.MarkedYAMLError, source: str, text: str | bytes) -> InputError:
    """PyYAML's complaint, with advice on the likely cause."""
    problem = error.problem or ""
    if isinstance(text, str):
        text = text.encode()
    if "escape" in problem:
        advice = _BACKSLASH
    elif "'\\t'" in problem:
        advice = "YAML does not allow tabs. Indent with spaces."
    elif "\xa0".encode() in text:
        advice = f"{problem}. The file has no-break spaces, as text pasted from a page does; type plain ones instead."
    elif "<block end>" in problem and "<block" in problem.partition("found")[2]:
        advice = "the indentation fits nothing above. Line it up, and check that its parent key has no # before it."
    else:
        if error.context_mark:
            problem += f" ({error.context} from line {error.context_mark.line + 1})"
        advice = f"{problem}. Check the indentation and brackets, and quote text that holds ': ', '#' or '['."
    mark = error.problem_mark or error.context_mark
    if mark is None:
        return InputError(f"{source}: {advice}")
    return InputError(f"{source}, line {mark.line + 1}: {advice}", line=mark.line + 1)


class _Dumper(yaml.SafeDumper):
    """Quotes the text that `_plain` would read as something else."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if _plain(text) == text else "'")


_Dumper.add_representer(str, _Dumper.represent_text)


def dump(value: Any) -> str:
    """Text that `Document.parse` reads back as `value`."""
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)
