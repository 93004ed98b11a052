"""Writes the pages of the manual that are made from the source. Run `python docs/generate.py` after a change."""

import inspect
import re
import textwrap
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import extractml
from extractml.api.result import Result
from extractml.findings.catalogue import TOPICS
from extractml.findings.meaning import Severity
from extractml.sklearn import Regressor
from extractml.storage.run import Run

FINDINGS_INTRODUCTION = """\
# Findings

A finding is something that a statistician would point out if they looked over your shoulder. It is printed as a note
that ends in a code, such as `[lack-of-fit]`. Look that code up here. Those in **bold** can change your answer, so deal
with them first. The [glossary](glossary.md) explains the terms.

A command on a study prints every serious finding, and then lesser ones up to five lines in all, those on the chosen
model first. What holds for several responses or models is said once. Add `--all-findings` to see each in full. Results
in Python, and a run's `findings.json`, always hold them all.
"""

PYTHON_INTRODUCTION = """\
# Python reference

After `import extractml`, you can call each function below, as in `extractml.optimize("study.yaml").table`.
[Scripting](scripting.md#python) has examples. This page is made from the docstrings, which `help()` shows too.

These arguments mean the same wherever a function does not say otherwise:

{shared}

Functions with `**options` take these by name:

- `runs_dir`: The folder in which fits are kept. Default: `runs`.
- `overrides`: Changes to the config, such as `["validation.scheme=kfold"]`.
- `seed`: Replaces the config's seed.
- `jobs`, `scheduler`: The number of cores to use, or the address of a Dask cluster.
- `progress`: A function that is called with the work done so far and the work in all.
"""

SECTION_HEADING = re.compile(r"^(Args|Attributes|Returns|Raises|Example):\n", re.MULTILINE)
ENTRY_NAME = re.compile(r"^([*\w]+): ", re.MULTILINE)
SHARED_FROM = 3  # an argument that this many functions describe in the same words is listed once


def findings_page() -> str:
    """Every finding's meaning and advice, a table per topic."""
    lines = [FINDINGS_INTRODUCTION]
    for title, meanings in TOPICS.items():
        lines += [f"## {title}", "", "| code | what it means | what to do |", "|---|---|---|"]
        for meaning in meanings:
            code = f"`{meaning.code}`"
            if meaning.severity is Severity.SERIOUS:
                code = f"**{code}**"
            lines.append(f"| {code} | {meaning.means} | {meaning.advice} |")
        lines.append("")
    return "\n".join(lines)


def python_page() -> str:
    """The public functions, the classes, and what the functions return."""
    public = [getattr(extractml, name) for name in extractml.__all__]
    functions = [member for member in public if inspect.isfunction(member)]
    classes = [member for member in public if inspect.isclass(member)]
    contents = ", ".join(f"[`{function.__name__}`](#{function.__name__})" for function in functions)
    shared = shared_arguments(functions)
    introduction = PYTHON_INTRODUCTION.format(shared=bullets(shared))
    parts = [introduction.strip(), "## Functions", textwrap.fill(contents + ".", 120)]
    for function in functions:
        parts += [f"### {function.__name__}", call_block(f"extractml.{function.__name__}", function)]
        parts += docstring_parts(function, shared)
    parts += ["## Classes", "`extractml.__version__` is the version, as text."]
    for public_class in classes:
        parts += class_parts(public_class, f"extractml.{public_class.__name__}")
    parts += class_parts(Regressor, "extractml.sklearn.Regressor")
    parts += class_parts(Run)
    parts += ["## Results", "Most results have all that a `Result` has, and add to it."]
    for result in result_classes(functions):
        parts += class_parts(result)
    return "\n\n".join(parts) + "\n"


def shared_arguments(functions: list[Callable]) -> dict[str, str]:
    """The arguments that several functions describe alike, each with its commonest meaning."""
    counts: Counter[tuple[str, str]] = Counter()
    for function in functions:
        _, texts = sections(function)
        counts.update(entries(texts.get("Args", "")).items())
    shared: dict[str, str] = {}
    for (name, meaning), count in counts.most_common():
        if count >= SHARED_FROM and name != "**options":
            shared.setdefault(name, meaning)
    return shared


def result_classes(functions: list[Callable]) -> list[type]:
    """The classes that the functions return, each after those that it builds on."""
    found: list[type] = [Result]
    for function in functions:
        returned = inspect.signature(function).return_annotation
        for ancestor in reversed(getattr(returned, "__mro__", ())):
            if ancestor.__module__.startswith(("extractml.api.", "extractml.results.")) and ancestor not in found:
                found.append(ancestor)
    return found


def class_parts(described: type, called_as: str | None = None) -> list[str]:
    """A class's paragraphs. `called_as` is given for one that users make themselves."""
    parts = [f"### {described.__name__}"]
    if called_as:
        parts.append(call_block(called_as, described))
    parts += docstring_parts(described, shared={})
    members = {}
    for name, member in vars(described).items():
        if name.startswith("_") or (described is not Result and hasattr(Result, name)):
            continue
        if isinstance(member, property | cached_property) and member.__doc__:
            members[name] = described_in_a_line(member)
        elif (inspect.isfunction(member) or isinstance(member, classmethod)) and member.__doc__:
            method = getattr(described, name)
            members[f"{name}({', '.join(parameters(method))})"] = described_in_a_line(method)
    if members:
        parts.append(bullets(members))
    return parts


def parameters(function: Callable) -> list[str]:
    """The parameters as they are written in a call, with their defaults and without their types."""
    written = []
    by_name_only = False
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and not by_name_only:
            written.append("*")
        by_name_only = parameter.kind in (parameter.KEYWORD_ONLY, parameter.VAR_POSITIONAL)
        if isinstance(parameter.default, Path):  # its repr depends on the system
            parameter = parameter.replace(default=parameter.default.as_posix())
        if parameter.name != "self":
            written.append(str(parameter.replace(annotation=parameter.empty)))
    return written


def call_block(name: str, function: Callable) -> str:
    """How a function is called. The block is plain text, so that it is neither run nor reformatted."""
    call = textwrap.fill(f"{name}({', '.join(parameters(function))})", 100, subsequent_indent="    ")
    return f"```text\n{call}\n```"


def sections(described: Any) -> tuple[str, dict[str, str]]:
    """A docstring's opening text, and the text under each of its headings."""
    opening, *rest = SECTION_HEADING.split(inspect.getdoc(described) or "")
    texts = [textwrap.dedent(text).strip() for text in rest[1::2]]
    return opening.strip(), dict(zip(rest[::2], texts, strict=True))


def entries(text: str) -> dict[str, str]:
    """The lines `name: what it is` of a section, by name."""
    _, *rest = ENTRY_NAME.split(text)
    return dict(zip(rest[::2], map(one_line, rest[1::2]), strict=True))


def docstring_parts(described: Any, shared: dict[str, str]) -> list[str]:
    """A docstring as paragraphs and lists, without the arguments that the page's introduction has."""
    opening, texts = sections(described)
    parts = [opening]
    for heading, text in texts.items():
        if heading in ("Args", "Attributes"):
            own = {name: meaning for name, meaning in entries(text).items() if shared.get(name) != meaning}
            own.pop("**options", None)
            if own:
                parts.append(bullets(own))
        elif heading == "Example":
            parts.append(f"```text\n{text}\n```")
        else:
            parts.append(f"**{heading}:** {one_line(text)}")
    return parts


def described_in_a_line(member: Any) -> str:
    """A method's or a property's docstring, as one item of a list."""
    opening, texts = sections(member)
    arguments = [f"`{name}`: {meaning}" for name, meaning in entries(texts.get("Args", "")).items()]
    if "Returns" in texts:
        arguments.append(f"Returns: {texts['Returns']}")
    return one_line(" ".join([opening, *arguments]))


def bullets(meanings: dict[str, str]) -> str:
    """A list of names, each with its meaning."""
    return "\n".join(f"- `{name}`: {meaning}" for name, meaning in meanings.items())


def one_line(text: str) -> str:
    """The text without its line breaks and indents."""
    return " ".join(text.split())


PAGES = {"findings.md": findings_page, "python.md": python_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), encoding="utf-8", newline="\n")
