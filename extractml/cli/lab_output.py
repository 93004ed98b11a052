"""What the lab commands share: their options, and a table and a figure for a manuscript."""

import functools
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from extractml.cli import options
from extractml.cli.output import explain_result, say, show
from extractml.cli.saving import running_command
from extractml.cli.shared import with_options

if TYPE_CHECKING:
    from extractml.api.lab_result import LabResult

Replicates = Annotated[
    int | None, Option("--n", "-n", min=2, max=10**6, help="The replicates behind each mean and SD.")
]
ONLY = Option(help="Give just this table.")


def _lab_options(
    sheet: options.Sheet = None,
    cells: options.Cells = None,
    figure: Annotated[Path | None, Option("--figure", metavar="FILE", help="Draw a .png, .svg or .pdf file.")] = None,
    output: options.Output = None,
    force: options.Force = False,
    format: options.Format = None,
    quiet: options.Quiet = False,
) -> None:
    """Only its signature is used: the options of every lab command."""


def shows_lab_result(command: Callable[..., "LabResult"]) -> Callable[..., None]:
    """Adds the shared options to a lab command, and prints or saves the result that it returns.

    The command gets `sheet` and `cells` as `**source`. Its own option `only` lists its tables.
    """

    @functools.wraps(command)
    def run(
        figure: Path | None, output: Path | None, force: bool, format: str | None, quiet: bool, **arguments: Any
    ) -> None:
        _deliver(command(**arguments), arguments["only"], format, output, figure, force, quiet)

    return with_options(run, command, _lab_options)


def _deliver(
    result: "LabResult",
    only: str | None,
    format: str | None,
    output: Path | None,
    figure: Path | None,
    force: bool,
    quiet: bool,
) -> None:
    """Shows all the tables, or `only` the one that the result holds under that name.

    A Word file is written as a part of a paper instead, unless `only` asks for another table.
    """
    if figure:
        result = replace(result, findings=(*result.findings, *result.save_figure(figure, force)))
    if only:
        result = replace(result, title=only.capitalize(), table=getattr(result, only), details={})
    if output and output.suffix.lower() == ".docx" and only in (None, "manuscript"):
        from extractml.api.lab_paper import lab_word_file
        from extractml.outputs import write

        write(output, lab_word_file(result, *running_command.get()))
        explain_result(result, output, quiet)
    else:
        show(result, format, output, quiet)
    if figure and not quiet:
        say(f"Wrote {figure}")
