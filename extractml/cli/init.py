"""The `init` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from extractml.cli import options
from extractml.cli.output import show


def init(
    table: Annotated[
        str | None, Argument(metavar="TABLE", help="A table of runs, or - for standard input.", show_default=False)
    ] = None,
    factors: Annotated[
        list[str] | None,
        Option("--factor", help="A column that was varied. With --design: time=10:30, or solvent=water,ethanol."),
    ] = None,
    responses: Annotated[list[str] | None, Option("--response", help="A column that was measured.")] = None,
    design: Annotated[
        str | None, Option("--design", help="With no table yet: adaptive, box-behnken, central-composite, ...")
    ] = None,
    runs: Annotated[int | None, Option(help="The design's size; for an adaptive one, the whole budget.")] = None,
    batch: Annotated[int | None, Option(help="For an adaptive design: runs made together. Default: 4.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The config to write. Default: the table's name, with .yaml.")
    ] = None,
    force: options.Force = False,
    sheet: options.Sheet = None,
    cells: options.Cells = None,
    format: options.Format = None,
    quiet: options.Quiet = False,
) -> None:
    """Write a first config for a table of runs, or for a design that is yet to be run."""
    from extractml.api.init import init

    result = init(
        table,
        factors=factors or (),
        responses=responses or (),
        design=design,
        runs=runs,
        batch=batch,
        sheet=sheet,
        cells=cells,
        output=output,
        force=force,
    )
    show(result, format, None, quiet)
