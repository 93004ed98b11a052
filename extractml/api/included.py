"""Runs the lab steps that `report.include` names."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

from extractml.api.lab_paper import written_up
from extractml.config.include import LabStepSpec
from extractml.config.loading import named_file
from extractml.errors import InputError, argument_named
from extractml.findings import Finding
from extractml.fitting.open_study import StudySource
from extractml.fitting.study import Study, as_study
from extractml.reporting.included.step import IncludedStep
from extractml.storage.included_tables import included_copy
from extractml.storage.run import Run


@dataclass(frozen=True)
class IncludedSteps:
    """The lab steps of a report, with what they found and the files that they read."""

    steps: tuple[IncludedStep, ...]
    findings: tuple[Finding, ...]
    files: tuple[Path, ...]


def included_steps(study: StudySource, run: Run, overrides: Sequence[str] = ()) -> IncludedSteps:
    """Analyses each included table: the user's own for a config or a `Study`, and only the run's copy for a run.

    Raises:
        InputError: If a table is missing or faulty. It names the entry's key.
    """
    specs = run.config.report.include
    source = None
    if specs and not (isinstance(study, str | os.PathLike) and Path(study).is_dir()):
        source = as_study(study, overrides)
    steps = []
    findings: list[Finding] = []
    files: list[Path] = []
    for index, spec in enumerate(specs):
        paths = dict(_files(spec, index, source, run))
        name = spec.step.replace("-", "_")
        command = getattr(import_module(f"extractml.api.{name}"), name)
        try:
            result = command(**paths, **spec.options)
            step = written_up(result, spec, f"{spec.step}-{index + 1}")
        except InputError as error:
            raise _at_key(error, spec, index, source) from None
        steps.append(step)
        findings += [replace(finding, message=_with_keys(finding.message, spec)) for finding in result.findings]
        files += paths.values()
    return IncludedSteps(tuple(steps), tuple(findings), tuple(files))


def _files(spec: LabStepSpec, index: int, source: Study | None, run: Run) -> Iterator[tuple[str, Path]]:
    """Finds each file of a step, by its key."""
    for key, written in spec.files.items():
        if source:
            path = named_file(source.folder, written)
            fault = f"there is no file {path}."
        else:
            path = included_copy(run, written)
            fault = f"this run has no copy of {written}, and a run reads nothing outside itself. Give the config."
        if not path.is_file():
            raise _at_key(InputError(fault), spec, index, source, key)
        yield key, path


def _at_key(error: InputError, spec: LabStepSpec, index: int, source: Study | None, key: str = "") -> InputError:
    """Says of a command's error which entry it is about, with the entry's keys in place of the command's options."""
    key = key or error.argument or ""
    path: tuple[str | int, ...] = ("report", "include", index)
    message = _with_keys(str(error), spec)
    if key in type(spec).model_fields:
        path = (*path, key)
        message = message.removeprefix(f"`{key}`: ")
    dotted = ".".join(map(str, path))
    located = source.error(path, message) if source else InputError(f"{dotted}: {message}", key=dotted)
    return InputError(str(located), key=located.key, line=located.line, row=error.row, column=error.column)


def _with_keys(message: str, spec: LabStepSpec) -> str:
    for key in type(spec).model_fields:
        message = message.replace(argument_named(key), f"`{key}`")
    return message
