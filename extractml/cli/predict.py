import shutil
import sys
import tempfile
from typing import Any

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
    # Held back until the last row is read, so that a bad row leaves no half table behind.
    with tempfile.SpooledTemporaryFile(16_000_000) as spool:
        for number, part in enumerate(parts):
            text = to_csv(part, header=number == 0)
            spool.write(encode(text, ".csv") if output and number == 0 else text.encode())
        spool.seek(0)
        if output:
            with replacing(output) as scratch, scratch.open("wb") as file:
                shutil.copyfileobj(spool, file)
        else:
            shutil.copyfileobj(spool, sys.stdout.buffer)
    explain_result(parts.result(part), output, quiet)
