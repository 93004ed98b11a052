"""The `single-factor` command."""

from typing import Annotated, Any, Literal

from typer import Option

import extractml
from extractml.cli import options
from extractml.cli.lab_output import ONLY, Replicates, shows_lab_result


@shows_lab_result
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
    n: Replicates = None,
    side_by_side: Annotated[bool, Option("--side-by-side", help="The response columns are replicates.")] = False,
    from_lowest: Annotated[bool, Option("--from-lowest", help="Give the letter a to the lowest mean.")] = False,
    only: Annotated[Literal["manuscript", "anova", "pairs"] | None, ONLY] = None,
    **source: Any,
) -> Any:
    """Compare the levels of one factor: ANOVA, mean ± SD and letter groups."""
    return extractml.single_factor(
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
        **source,
    )
