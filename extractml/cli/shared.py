"""Gives a command the options that all commands on a study share."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from extractml.cli import options
from extractml.cli.output import findings_in_brief, show


def _study_options(
    runs_dir: options.RunsDir = options.RUNS_DIR,
    overrides: options.Overrides = None,
    seed: options.Seed = None,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    quiet: options.Quiet = False,
    all_findings: options.AllFindings = False,
) -> None:
    """Only its signature is used: the options of every command on a study."""


def _table_options(format: options.Format = None, output: options.Output = None) -> None:
    """Only its signature is used: the options of every command that gives a table."""


def on_study(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the study's options to a command, which gets them as `quiet` and `**study`."""

    @functools.wraps(command)
    def run(overrides: list[str] | None, quiet: bool, all_findings: bool, **arguments: Any) -> None:
        with findings_in_brief(not all_findings):
            command(overrides=overrides or (), quiet=quiet, **arguments)

    return with_options(run, command, _study_options)


def shows_result(command: Callable[..., Any]) -> Callable[..., None]:
    """Makes a command on a study print or save the result that it returns."""

    @functools.wraps(command)
    def run(format: str | None, output: Any, quiet: bool, **arguments: Any) -> None:
        show(command(**arguments), format, output, quiet)

    return on_study(with_options(run, command, _table_options))


def with_options(run: Any, command: Callable[..., Any], shared: Callable[..., None]) -> Callable[..., None]:
    """Gives `run` the parameters of `command` and of `shared`, since Typer reads the options from the signature."""
    added = inspect.signature(shared).parameters
    own = [
        parameter
        for parameter in inspect.signature(command).parameters.values()
        if parameter.kind != parameter.VAR_KEYWORD and parameter.name not in added
    ]
    run.__signature__ = inspect.Signature([*own, *added.values()])
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *added.values()]}
    return run
