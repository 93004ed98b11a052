"""The command `confirm`."""

from typing import Annotated, Any

import typer

import extractml
from extractml.cli import options
from extractml.cli.shared import shows_result


@shows_result
def confirm(
    path: options.Study,
    table: options.Table,
    model: options.Model = None,
    sheet: options.Sheet = None,
    cells: options.Cells = None,
    n: Annotated[
        int, typer.Option("--n", min=1, help="Each row is the mean of this many runs, as in 106.2 ± 1.9.")
    ] = 1,
    metrics: Annotated[bool, typer.Option("--metrics", help="Give only the table of metrics.")] = False,
    **study: Any,
) -> Any:
    """Set new measurements against the predictions, and keep them for the report."""
    from extractml.api.result import Result

    result = extractml.confirm(path, table, model, sheet, cells=cells, n=n, **study)
    if metrics:
        return Result(title="Error on the new runs", table=result.metrics, findings=result.findings)
    return result
