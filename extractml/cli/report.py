"""The command `report`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import extractml
from extractml.cli import options
from extractml.cli.output import explain_result, show
from extractml.cli.shared import on_study


@on_study
def report(
    path: options.Study,
    model: Annotated[str | None, typer.Option("--model", "-m", help="Follow this model throughout.")] = None,
    to: Annotated[str, typer.Option("--to", help="The formats to write.")] = "html,docx,xlsx",
    output: Annotated[Path | None, typer.Option("--output", "-o", metavar="DIR", help="Default: NAME-report.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace edited files, and keep no copy.")] = False,
    format: options.Format = None,
    quiet: bool = False,
    **study: Any,
) -> None:
    """Take a table to a finished report: HTML, Word, Excel and figures."""
    result = extractml.report(path, model, to, output, force, **study)
    if format:
        show(result, format, None, quiet)
        return
    print(*result.paths, sep="\n")
    explain_result(result, None, quiet)
