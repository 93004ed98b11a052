"""`extractml design`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from extractml.cli import options
from extractml.cli.output import explain_result, say, show


def design(
    config: Annotated[Path, Argument(metavar="CONFIG", help="A config with factors and a design.", show_default=False)],
    output: Annotated[Path | None, Option("--output", "-o", help="Write the sheet as a .csv or .xlsx file.")] = None,
    force: options.Force = False,
    overrides: options.Overrides = None,
    seed: options.Seed = None,
    format: options.Format = None,
    quiet: options.Quiet = False,
) -> None:
    """Plan the runs: a sheet in actual units and random order, to fill in and fit."""
    from extractml.api.design import design
    from extractml.config.loading import load_config
    from extractml.designs.run_sheet import write_run_sheet

    result = design(config, overrides=overrides or (), seed=seed)
    if not output:
        show(result, format, None, quiet)
        return
    write_run_sheet(result.table, output, force)
    explain_result(result, output, quiet)
    dataset = load_config(config, overrides or ()).dataset
    if quiet or dataset is None:
        return
    table = Path(dataset.path)
    if table != output.resolve() and not table.exists():
        say(f"The config's `dataset` is {table.name}. Before you fit, point it at {output}.")
