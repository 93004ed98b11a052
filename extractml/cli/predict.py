import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import extractml
from extractml.cli import options
from extractml.cli.output import default_format, explain_result, show
from extractml.cli.shared import on_study
from extractml.files import replacing


@on_study
def predict(
    path: options.Study,
    table: options.Table,
    model: options.Model = None,
    sheet: options.Sheet = None,
    format: options.Format = None,
    output: options.Output = None,
    quiet: bool = False,
    **study: Any,
) -> None:
    """Predict new conditions, with 95% prediction intervals."""
    if not (output.suffix.lower() == ".csv" if output else (format or default_format()) == "csv"):
        show(extractml.predict(path, table, model, sheet, **study), format, output, quiet)
        return
    from extractml.api.predict import predict_in_parts
    from extractml.export.saving import encode
    from extractml.export.text_formats import to_csv

    parts = predict_in_parts(path, table, model, sheet, **study)
    with _whole_or_nothing(output) as file:
        for number, part in enumerate(parts):
            text = to_csv(part, header=number == 0)
            file.write(encode(text, ".csv") if output and number == 0 else text.encode())
    explain_result(parts.result(part), output, quiet)


@contextmanager
def _whole_or_nothing(output: Path | None) -> Iterator[IO[bytes]]:
    """Holds the table back until its last row is read, so that a bad row leaves no half table behind."""
    if output:
        with replacing(output) as scratch, scratch.open("wb") as file:
            yield file
        return
    with tempfile.SpooledTemporaryFile(16_000_000) as spool:
        yield spool
        spool.seek(0)
        shutil.copyfileobj(spool, sys.stdout.buffer)
