"""The command `predict`."""

import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Annotated, Any

from typer import Argument, Option

import extractml
from extractml.cli import options
from extractml.cli.assignments import factor_values
from extractml.cli.output import default_format, explain_result, show
from extractml.cli.shared import on_study
from extractml.outputs import writing

_MOST_BYTES_IN_MEMORY = 16_000_000  # a longer table waits in a temporary file


@on_study
def predict(
    path: options.Study,
    table: Annotated[
        str | None, Argument(metavar="[TABLE]", help="A table file, or - for standard input.", show_default=False)
    ] = None,
    at: Annotated[
        list[str] | None,
        Option("--at", metavar="FACTOR=VALUE", help="A factor's value, in place of a table. Give it for each factor."),
    ] = None,
    model: options.Model = None,
    sheet: options.Sheet = None,
    cells: options.Cells = None,
    format: options.Format = None,
    output: options.Output = None,
    quiet: bool = False,
    **study: Any,
) -> None:
    """Predict new conditions, with 95% prediction intervals."""
    setting = factor_values(at, "at")
    if not _writes_csv(format, output):
        show(extractml.predict(path, table, model, sheet, setting, cells, **study), format, output, quiet)
        return
    # CSV is written a part at a time, so the table may be larger than the memory.
    from extractml.api.predict import predict_in_parts, result_of
    from extractml.export.saving import encode
    from extractml.export.text_formats import to_csv

    parts = predict_in_parts(path, table, model, sheet, setting, cells, **study)
    with _whole_or_nothing(output) as file:
        for number, part in enumerate(parts):
            text = to_csv(part, header=number == 0)
            if output and number == 0:
                file.write(encode(text, ".csv"))
            else:
                file.write(text.encode())
    explain_result(result_of(parts, part), output, quiet)


def _writes_csv(format: str | None, output: Path | None) -> bool:
    if output:
        return output.suffix.lower() == ".csv"
    return (format or default_format()) == "csv"


@contextmanager
def _whole_or_nothing(output: Path | None) -> Iterator[IO[bytes]]:
    """Holds the table back until its last row is read, so that a bad row leaves no half table behind."""
    if output:
        with writing(output) as scratch, scratch.open("wb") as file:
            yield file
        return
    with tempfile.SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY) as spool:
        yield spool
        spool.seek(0)
        shutil.copyfileobj(spool, sys.stdout.buffer)
