"""YAML text to plain values, remembering each key's line.

Scalars follow YAML 1.2, where `1e-3` is a number and `no` and `1:40` are text. Nothing in a file can run code.
"""

import os
import re
from collections.abc import KeysView, Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml
from pydantic import BaseModel

from extractml.errors import InputError

MOST_BYTES = 1_000_000
MOST_VALUES = 100_000
DEEPEST = 30

KeyPath = tuple[str | int, ...]

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_WHOLE = re.compile(r"[-+]?(0|[1-9][0-9]{0,30})")
_NUMBER = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_BACKSLASH = (
    "inside double quotes a backslash starts an escape, such as \\t for a tab. "
    "Write a Windows path without quotes, in single quotes, or with forward slashes."
)


@dataclass
class Document:
    source: str  # for messages
    value: Any = None
    lines: dict[KeyPath, int] = field(default_factory=dict)
    _values: int = 0

    @classmethod
    def parse(cls, text: str | bytes, source: str) -> "Document":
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
        document.value = None if node is None else document._build(node, ())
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
        self.lines.setdefault(path, node.start_mark.line + 1)
        self._count_value(path)
        if isinstance(node, yaml.SequenceNode):
            return [self._build(item, (*path, index)) for index, item in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path)
        assert isinstance(node, yaml.ScalarNode)
        if node.style == '"' and re.search(r"[\x00-\x1f\x85\u2028\u2029]", node.value):
            raise self.error(path, _BACKSLASH)
        return node.value if node.style else _plain(node.value)

    def _mapping(self, node: yaml.MappingNode, path: KeyPath) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self.error(path, "a key must be a plain name; put a name with brackets in quotes.")
            place, line = (*path, key.value), key.start_mark.line + 1
            first, self.lines[place] = self.lines.get(place), line
            if key.value in mapping:
                raise self.error(place, f"this key is repeated from line {first}. Keep one of them.")
            if node.flow_style and not key.style and value.value == "" and not value.style:
                if ":" in key.value:
                    raise self.error(place, "put a space after the colon.")
                if key.value.isdigit():
                    raise self.error(path, "a comma separates keys here; write numbers with a decimal point.")
            mapping[key.value] = self._build(value, place)
        merged = mapping.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            if not isinstance(base, dict):
                raise self.error((*path, "<<"), "only a mapping can be merged in.")
            mapping = base | mapping
        return mapping

    def error(self, path: KeyPath, message: str) -> InputError:
        """An error that names the file, the line of the nearest key that was written, and the key's path."""
        line = next((self.lines[path[:end]] for end in range(len(path), 0, -1) if path[:end] in self.lines), None)
        place = "" if line is None else f", line {line}" if line else ", as changed by --set"
        return InputError(f"{self.source}{place}: {'.'.join(map(str, path)) + ': ' if path else ''}{message}")


def _plain(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    return int(text) if _WHOLE.fullmatch(text) else float(text) if _NUMBER.fullmatch(text) else text


def _syntax_error(error: yaml.MarkedYAMLError, source: str, text: str | bytes) -> InputError:
    problem, mark = error.problem or "", error.problem_mark or error.context_mark
    if "escape" in problem:
        advice = _BACKSLASH
    elif "'\\t'" in problem:
        advice = "YAML does not allow tabs. Indent with spaces."
    elif "\xa0".encode() in (text if isinstance(text, bytes) else text.encode()):
        advice = f"{problem}. The file has no-break spaces, as text pasted from a page does; type plain ones instead."
    elif "<block end>" in problem and "<block" in problem.partition("found")[2]:
        advice = "the indentation fits nothing above. Line it up, and check that its parent key has no # before it."
    else:
        opened = error.context_mark
        context = f" ({error.context} from line {opened.line + 1})" if opened else ""
        advice = f"{problem}{context}. Check the indentation and brackets, and quote text that holds ': ', '#' or '['."
    return InputError(f"{source}, line {mark.line + 1}: {advice}" if mark else f"{source}: {advice}")


class _Dumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, None if _plain(text) == text else "'")


_Dumper.add_representer(str, _Dumper.represent_text)


def dump(value: Any) -> str:
    """Text that `Document.parse` reads back as `value`."""
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)
