"""A config as commented YAML, in which users' text stays text."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

# What YAML would not read as text, unless it is quoted.
_WORDS_OF_YAML = {"true", "false", "null", "yes", "no", "on", "off", "y", "n", "inf", "nan"}

_FURTHER = """\
# Further keys, to use by removing the # before them:
# optimize:
#   region: explored           # or factorial, or range
# models:                      # default: those that suit the design
#   rsm: {family: rsm, reduce: p-value}
"""


@dataclass
class Draft:
    """A config that is being put together. Each section maps a key to its value and its comment."""

    introduction: list[str]
    dataset: dict[str, tuple[Any, str]] = field(default_factory=dict)
    proposals: dict[str, tuple[Any, str]] = field(default_factory=dict)  # keys of `dataset`, commented out
    factors: dict[str, tuple[dict[str, Any], str]] = field(default_factory=dict)
    responses: dict[str, tuple[dict[str, Any], str]] = field(default_factory=dict)
    design: dict[str, Any] | None = None

    def text(self) -> str:
        """The config as it is written to its file."""
        lines = [f"# {_one_line(line)}" for line in self.introduction]
        lines += ["dataset:", *_lines(self.dataset), *_lines(self.proposals, prefix="# ")]
        lines += ["factors:  # what was varied; each can take unit, step, limits, low and high", *_lines(self.factors)]
        lines += ["responses:  # what was measured; a goal is maximize, minimize or none", *_lines(self.responses)]
        if self.design:
            lines.append(f"design: {flow(self.design)}")
        return "\n".join([*lines, "", _FURTHER])


def _lines(entries: dict[str, tuple[Any, str]], prefix: str = "") -> list[str]:
    """A section's entries, each on an indented line with its comment."""
    lines = []
    for key, (value, comment) in entries.items():
        line = f"  {prefix}{flow(key)}: {flow(value)}"
        if comment:
            line += f"  # {_one_line(comment)}"
        lines.append(line)
    return lines


def _one_line(text: str) -> str:
    """Text that cannot break out of a comment."""
    return "".join(character if character.isprintable() else " " for character in text)


def flow(value: Any) -> str:
    """A value in YAML's one-line style, with text quoted wherever it could be read as something else."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{flow(key)}: {flow(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(flow, value))}]"
    if not isinstance(value, str):
        return str(value).removesuffix(".0")
    if re.fullmatch(r"[^\W\d_][\w./-]*", value) and value.lower() not in _WORDS_OF_YAML:
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return "".join(character if character.isprintable() else f"\\U{ord(character):08x}" for character in quoted)
