"""What later commands add to a run. The fitted files never change."""

from collections.abc import Iterator
from contextlib import suppress

import pandas as pd

from extractml.experiment.dataset import Dataset
from extractml.export.text_formats import to_csv
from extractml.findings import Finding
from extractml.storage.confirmations import Confirmations
from extractml.storage.folder import stored_file, write_if_allowed
from extractml.storage.identity import digest
from extractml.storage.records import from_json, to_json
from extractml.storage.run import Run
from extractml.storage.writing import EXCEL_ENCODING, with_the_same_fit
from extractml.text import file_stem


def result_name(run: Run, model: str) -> str:
    """A file stem for one model's results under the run's present goals."""
    if file_stem(model) == model.lower() and run.changed_config is None:
        return model
    return f"{file_stem(model)}-{digest(model, run.config.model_dump_json())[:8]}"


def save_table(run: Run, name: str, table: pd.DataFrame) -> None:
    """Writes a table for the user. It can be worked out again, so a read-only run does without it."""
    write_if_allowed(run.path, f"{name}.csv", to_csv(table).encode(EXCEL_ENCODING))


def remember(run: Run, name: str, table: pd.DataFrame) -> None:
    """Keeps a table that was costly to work out."""
    columns = {column: values.tolist() for column, values in table.items()}
    write_if_allowed(run.path, f"{name}.json", to_json(columns).encode())


def recall(run: Run, name: str) -> pd.DataFrame | None:
    """The table that `remember` kept for these fitted models, under any goals, if it can be read."""
    for folder in with_the_same_fit(run):
        with suppress(OSError, ValueError):
            content = stored_file(folder, f"{name}.json").read_bytes()
            table = pd.DataFrame(from_json(content, dict[str, tuple[str | float | bool | None, ...]]))
            if not table.empty:
                return table
    return None


def confirmations(run: Run) -> list[tuple[str, Dataset]]:
    """Each set of new measurements that counts for this run, with its name, in the run's own columns."""
    return [(entry.name, entry.counted) for entry in Confirmations(run).current if entry.counted]


def confirmations_left_behind(run: Run) -> Iterator[Finding]:
    """Says which of the study's confirmations do not count, and why, unless opening the run has said so."""
    return (finding for finding in Confirmations(run).findings() if finding not in run.notices)
