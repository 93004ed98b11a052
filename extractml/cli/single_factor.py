"""The `single-factor` command."""

from typing import Annotated, Literal

from typer import Option

from extractml.cli import options
from extractml.cli.lab_output import Figure, deliver


def single_factor(
    table: options.Table,
    factor: Annotated[
        list[str] | None, Option("--factor", "-f", help="The column of levels. Repeat it for several trials.")
    ] = None,
    response: Annotated[
        list[str] | None, Option("--response", "-r", help="A column of measurements. Default: all.")
    ] = None,
    test: Annotated[
        Literal["duncan", "tukey", "lsd"], Option(help="What gives the letters.", case_sensitive=False)
    ] = "duncan",
    alpha: Annotated[float, Option(help="The significance level.")] = 0.05,
    by: Annotated[list[str] | None, Option(help="Analyse each value of this column on its own.")] = None,
    average_by: Annotated[
        list[str] | None, Option(help="Rows that agree in this column are assays of one extraction.")
    ] = None,
    block: Annotated[
        str | None, Option(metavar="COLUMN", help="The column of blocks, such as days or batches.")
    ] = None,
    reference: Annotated[str | None, Option(metavar="LEVEL", help="Also give each mean as % above this level.")] = None,
    n: Annotated[
        int | None, Option("--n", "-n", min=2, max=10**6, help="The replicates behind each mean and SD.")
    ] = None,
    side_by_side: Annotated[bool, Option("--side-by-side", help="The response columns are replicates.")] = False,
    from_lowest: Annotated[bool, Option("--from-lowest", help="Give the letter a to the lowest mean.")] = False,
    only: Annotated[Literal["manuscript", "anova", "pairs"] | None, Option(help="Give just this table.")] = None,
    sheet: options.Sheet = None,
    cells: options.Cells = None,
    figure: Figure = None,
    output: options.Output = None,
    force: options.Force = False,
    format: options.Format = None,
    quiet: options.Quiet = False,
) -> None:
    """Compare the levels of one factor: ANOVA, mean ± SD and letter groups."""
    from extractml.api.single_factor import single_factor

    result = single_factor(
        table,
        factor or (),
        response or (),
        test=test,
        alpha=alpha,
        by=by or (),
        average_by=average_by or (),
        block=block,
        reference=reference,
        n=n,
        side_by_side=side_by_side,
        from_lowest=from_lowest,
        sheet=sheet,
        cells=cells,
    )
    deliver(result, only, format, output, figure, force, quiet)
