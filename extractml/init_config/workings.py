"""Sets aside the weighings and instrument readings from which a response was worked out."""

from collections.abc import Sequence

from extractml.init_config.assays import shared_stem
from extractml.init_config.columns import ReadColumn
from extractml.init_config.grounds import Grounds, Guess
from extractml.tables.worked_out import find_readings


def find_workings(measured: Sequence[ReadColumn]) -> list[Guess]:
    """The guesses for the raw readings that a formula turns into a later column."""
    headers = [column.header for column in measured]
    found = find_readings(headers, [column.values for column in measured], list(map(shared_stem, headers)))
    return [
        Guess(measured[reading], "ignored", Grounds.WORKING, (measured[result].name,))
        for reading, result in found.items()
    ]
