"""`extractml design`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from extractml.cli import options
from extractml.cli.output import explain_result, say, show


def design(
    config: Annotated[Path, Argument(metavar="CONFIG", help="A config with factors and a design.", show_default=False)],
    output: options.Output = None,
    overrides: options.Overrides = None,
    seed: options.Seed = None,
    format: options.Format = None,
    quiet: options.Quiet = False,
) -> None:
    """Plan the runs: a sheet in actual units and random order, to fill in and fit."""
    from extractml.api.design import design
    from extractml.config.loading import load_config
    from extractml.designs.run_sheet import save_run_sheet
    from extractml.outputs import refuse_inputs

    settings = load_config(config, overrides or ())
    dataset = settings.dataset
    # The table is an input only if the design adds to it. Otherwise it is the sheet that is being written.
    if output and dataset and settings.design and settings.design.augment:
        refuse_inputs([output], [dataset.path])
    result = design(config, overrides=overrides or (), seed=seed)
    if not output:
        show(result, format, None, quiet)
        return
    save_run_sheet(result.table, output)
    explain_result(result, output, quiet)
    if quiet or dataset is None:
        return
    table = Path(dataset.path)
    if table != output.resolve() and not table.exists():
        say(f"The config's `dataset` is {table.name}. Before you fit, point it at {output}.")
