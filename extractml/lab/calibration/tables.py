"""Finds the standards of a file, and a table of samples that stands with them."""

from collections.abc import Sequence

from extractml.errors import InputError
from extractml.lab import columns
from extractml.lab.turned_tables import upright
from extractml.tables.sheet import Sheet, TableSource, read_sheet, read_tables


def standards_and_samples(
    source: TableSource, wanted: Sequence[str], sheet: str | None, cells: str | None
) -> tuple[Sheet, Sheet | None]:
    """The table of standards, and that of samples if the file holds just one of each. Refuses any other tie."""
    try:
        return upright(read_sheet(source, wanted, sheet, cells=cells), "Concentration"), None
    except InputError as tie:
        try:
            tables = read_tables(source, wanted, sheet, cells=cells, every_sheet=True)
        except InputError:
            raise tie from None
        samples = [table for table in tables if _lists_samples(table)]
        standards = [table for table in tables if not _lists_samples(table)]
        if len(samples) != 1 or len(standards) != 1:
            raise
        return standards[0], samples[0]


def _lists_samples(table: Sheet) -> bool:
    """Whether a table has names and signals, and no concentrations that were chosen."""
    numeric = [header for header in table.headers if columns.holds_numbers(table, header)]
    signals = columns.named(table, columns.SIGNAL)
    free = columns.free_headers(table, signals)
    has_standards = any(columns.looks_chosen(columns.values(table, header)) for header in numeric if header in free)
    return bool(signals) and len(numeric) < len(table.headers) and not has_standards
