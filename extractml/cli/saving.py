"""Puts every command that has `-o` under the rule for writing files, and gives it `--force`.

A new command needs nothing but a parameter `output` or `figure`, and to save through `extractml.outputs`.
"""

import functools
import inspect
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from extractml.cli import options
from extractml.cli.shared import with_options

_OUTPUTS = ("output", "figure")
_STUDIES = ("path", "configs", "studies")

# Their functions choose the files' names, and apply the rule themselves.
_NAMING_THEIR_FILES = ("example", "init", "report")

# The copies that a run keeps of what a command writes as CSV.
_STORED_RESULTS = {"anova": "anova.csv", "optimize": "optimize/*.csv"}


# The name and the arguments of the command that is running.
running_command: ContextVar[tuple[str, dict[str, Any]]] = ContextVar("running command")


def _force_option(force: options.Force = False) -> None:
    """Only its signature is used."""


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    """Makes a command refuse, before it starts, an output that may not be replaced."""
    parameters = inspect.signature(command).parameters
    if "output" not in parameters or command.__name__ in _NAMING_THEIR_FILES:
        return command
    name = command.__name__.replace("_", "-")
    saves_tables = parameters["output"].annotation == options.Output

    @functools.wraps(command)
    def run(force: bool, **arguments: Any) -> None:
        from extractml.outputs import adopt, guarding

        if "force" in parameters:
            arguments["force"] = force
        output = arguments["output"]
        if output and saves_tables:
            from extractml.export.saving import check_ending

            check_ending(output)
            adopt(name, output, _stored_results(name, arguments))
        running_command.set((name, arguments))
        with guarding(name, [arguments.get(key) for key in _OUTPUTS], force, _inputs(arguments)):
            command(**arguments)

    return with_options(run, command, _force_option)


def _inputs(arguments: dict[str, Any]) -> Iterator[str | Path]:
    """Gives every argument that may name a file, and the files of each study."""
    for key, value in arguments.items():
        if key not in _OUTPUTS:
            yield from _paths_in(value)
    for study in _studies(arguments):
        from extractml.api.study_files import study_files

        yield from study_files(study, arguments.get("overrides") or ())


def _stored_results(command: str, arguments: dict[str, Any]) -> Iterator[Path]:
    if command not in _STORED_RESULTS:
        return
    for run in (*_studies(arguments), *Path(arguments["runs_dir"]).glob("*")):
        yield from run.glob(_STORED_RESULTS[command])


def _studies(arguments: dict[str, Any]) -> list[Path]:
    return [Path(path) for key in _STUDIES for path in _paths_in(arguments.get(key))]


def _paths_in(value: object) -> list[str | Path]:
    values = value if isinstance(value, list) else [value]
    return [item for item in values if isinstance(item, str | Path)]
