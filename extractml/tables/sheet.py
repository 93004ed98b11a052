"""The one reader: takes any table through the stages, to named columns of numbers or labels."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from extractml.errors import InputError
from extractml.experiment.dataset import Notation
from extractml.stages import stage
from extractml.tables.cells.column_numbers import NO_STORED_VALUE, Numbers
from extractml.tables.cells.columns import decimal_marks_in, labels_in, numbers_in
from extractml.tables.files.grid import UNCALCULATED, frame_block, text_of
from extractml.tables.files.opening import opened, source_name
from extractml.tables.files.rectangle import rectangle_of
from extractml.tables.group_summaries import MOST_SUMMARIES, find_group_summaries
from extractml.tables.layout.choose_table import choose_table, fitting_tables, holds_data
from extractml.tables.layout.data_rows import refuse_shifted_rows
from extractml.tables.layout.find_tables import Candidate, find_tables
from extractml.tables.layout.level_tables import FactorLevels
from extractml.tables.layout.summary_rows import refuse_summaries, summary_rows
from extractml.tables.layout.table import RawTable, table_in, table_of_frame
from extractml.tables.layout.written_once import filled_down
from extractml.tables.syntax.decimal_marks import Decimals
from extractml.tables.syntax.grammar import is_number
from extractml.tables.syntax.units import tidy

TableSource: TypeAlias = str | Path | pd.DataFrame

_MOST_ROWS = 1_000_000  # of a table that is read whole; fitting a polynomial to so many takes gigabytes
_MOST_BENCH_ROWS = 2000  # in a longer table, nobody has typed means between the rows


@dataclass(frozen=True)
class Sheet(RawTable):
    """A table whose columns can be read by name. Only those that are asked for need to be readable."""

    decimals: Decimals = field(default_factory=Decimals)
    levels: dict[int, FactorLevels] = field(default_factory=dict)  # from a table of levels, by the column's place
    title: str | None = None  # of its sheet, where the workbook has several
    cells: str | None = None  # its rectangle, such as A1:F18, where the file holds other tables with data
    other_tables: tuple[str, ...] = ()  # where those lie

    def numbers(
        self, name: str, notation: Notation | None = None, meanings: Mapping[str, float | str] | None = None
    ) -> Numbers:
        """Reads a column as numbers.

        Args:
            name: A name that finds the column.
            notation: What is already known of how its ratios and brackets are written.
            meanings: What marks such as N.D. stand for: a number, or "missing".

        Returns:
            A value and an SD for each row, with the column's unit and notation.
        """
        return numbers_in(self, name, self.decimals, notation or Notation(), meanings or {})

    def labels(self, name: str) -> NDArray[np.str_]:
        """Reads the column that a name finds as labels, with "" where one is missing."""
        return labels_in(self, name)


def read_sheet(
    source: TableSource, wanted: Sequence[str] = (), sheet: str | None = None, *, cells: str | None = None
) -> Sheet:
    """Reads one table of measurements whole, as `read_tables` reads each."""
    table = _without_group_summaries(whole_sheet(source, wanted, sheet, cells=cells, of_runs=False))
    refuse_summaries(table, runs_only=False)
    return table


def read_tables(
    source: TableSource,
    wanted: Sequence[str] = (),
    sheet: str | None = None,
    *,
    cells: str | None = None,
    every_sheet: bool = False,
) -> list[Sheet]:
    """Reads every table of measurements on one sheet, such as trials that stand side by side or above each other.

    Notes, tables of levels and pasted statistics are passed over, and so are tables with fewer of the wanted names
    than another. The arguments are those of `read_pieces`; with `every_sheet`, no sheet is chosen among several.

    Returns:
        The tables, from the top left. Each numbers its rows from 1, and has refused rows such as Mean,
        unless they close the table or each group, and their numbers are right.
    """
    if isinstance(source, pd.DataFrame):
        return [read_sheet(source, wanted, sheet, cells=cells)]
    wanted = [tidy(name) for name in wanted]
    tables = []
    with _without_config_keys(), _candidates(source, wanted, sheet, cells, None) as candidates:
        fitting = fitting_tables(candidates, wanted)
        if not every_sheet:
            one_of_each_sheet = {table.grid.title: table for table in fitting}
            chosen = choose_table(source_name(source), list(one_of_each_sheet.values()), wanted, of_runs=False)
            fitting = [table for table in fitting if table.grid.title == chosen.grid.title]
        for candidate in fitting:
            table = next(_pieces_of(candidate, candidates, in_pieces=False, decimal=None))
            if not len(table.rows):
                raise _no_rows(table)
            _refuse_too_many_rows(table)
            table = _without_group_summaries(table)
            refuse_summaries(table, runs_only=False)
            tables.append(table)
    return tables


def _without_group_summaries(table: Sheet) -> Sheet:
    """Drops the rows such as Mean and SD below each group or the whole table, where their numbers bear that out."""
    if len(table.rows) > _MOST_BENCH_ROWS:
        return table
    marks = []
    columns = []
    for place, header in table.columns.items():
        texts = np.array([text_of(entry).strip().casefold() for entry in table.entries(place)])
        last_labels = dict.fromkeys(texts[-MOST_SUMMARIES:].tolist())
        marks += [texts == label for label in last_labels if not is_number(label)]
        with suppress(InputError):  # a column of labels
            columns.append(replace(table, columns={place: header}).numbers(header.text).values)
    found = find_group_summaries(marks, columns, summary_rows(table, runs_only=False))
    return table.take(~np.isin(np.arange(len(table.rows)), found))


def whole_sheet(
    source: TableSource,
    wanted: Sequence[str],
    sheet: str | None,
    *,
    cells: str | None = None,
    of_runs: bool = True,
    decimal: str | None = None,
    encoding: str | None = None,
    from_config: bool = False,
) -> Sheet:
    """Reads a table whole, with any summary rows still in it. The arguments are those of `read_pieces`."""
    pieces = read_pieces(
        source,
        wanted,
        sheet,
        cells=cells,
        of_runs=of_runs,
        in_pieces=False,
        decimal=decimal,
        encoding=encoding,
        from_config=from_config,
    )
    with closing(pieces), stage("Reading the table"):
        table = next(pieces)
    _refuse_too_many_rows(table)
    if not wanted:  # any column may then be needed
        _refuse_uncalculated(table)
    if of_runs:
        return filled_down(table)
    return table


def read_pieces(
    source: TableSource,
    wanted: Sequence[str],
    sheet: str | None,
    *,
    cells: str | None = None,
    of_runs: bool = False,
    in_pieces: bool = True,
    decimal: str | None = None,
    encoding: str | None = None,
    from_config: bool = False,
) -> Generator[Sheet, None, None]:
    """Reads a table piece by piece.

    Args:
        source: A file, "-" for standard input, or a DataFrame.
        wanted: The column names expected, which help to find the header and the sheet.
        sheet: The title of a workbook's sheet. By default the one that fits best.
        cells: The table's rectangle, such as A1:F18. By default the one that fits best.
        of_runs: Of several tables that fit, take the one that is laid out as a designed study.
        in_pieces: Give a long text file in pieces that each fit in memory. Anything else comes whole.
        decimal: The decimal mark, "." or ",". By default the numbers show it.
        encoding: That of a text file. By default the likeliest.
        from_config: Whether the `dataset` keys gave these arguments. If not, no error carries such a key.

    Yields:
        Pieces with at least one row each. Their rows are numbered through.
    """
    if isinstance(source, pd.DataFrame):
        table = table_of_frame(frame_block(source), source.columns)
        pieces = iter([Sheet(**vars(table), decimals=Decimals(declared=decimal))])
    else:
        wanted = [tidy(name) for name in wanted]
        pieces = _read_file(source, wanted, sheet, cells, of_runs, in_pieces, decimal, encoding, from_config)
    rows_so_far = 0
    with nullcontext() if from_config else _without_config_keys():
        for piece in pieces:
            if len(piece.rows):
                yield replace(piece, rows=piece.rows + rows_so_far)
                rows_so_far += len(piece.rows)
    if not rows_so_far:
        raise _no_rows(piece)


@contextmanager
def _without_config_keys() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.key = None
        raise


def _no_rows(table: Sheet) -> InputError:
    return InputError(f"{table.name} has a header but no rows of data.")


def _refuse_too_many_rows(table: Sheet) -> None:
    if len(table.rows) > _MOST_ROWS:
        raise InputError(
            f"{table.name}: {len(table.rows):,} rows are past the limit of {_MOST_ROWS:,}. "
            "Keep a random sample of them, or average repeated readings."
        )


def _refuse_uncalculated(table: Sheet) -> None:
    """Refuses a table with a formula whose result the workbook does not store."""
    for place, header in table.columns.items():
        if table.holds_only_numbers(place):
            continue
        for position in np.flatnonzero(table.entries(place) == UNCALCULATED)[:1].tolist():
            message = f"{table.name}, row {table.rows[position]}, column '{header.text}' {NO_STORED_VALUE}."
            raise table.row_error(position, message, header.text)


@contextmanager
def _candidates(
    source: str | Path, wanted: Sequence[str], sheet: str | None, cells: str | None, encoding: str | None
) -> Iterator[list[Candidate]]:
    """Finds the tables by a file's first rows. The file stays open for their later rows."""
    rectangle = None if cells is None else rectangle_of(cells)
    with opened(source, sheet, encoding) as grids:
        title = None if sheet is None else grids[0].title
        yield find_tables(source_name(source), grids, wanted, title, rectangle)


def _read_file(
    source: str | Path,
    wanted: Sequence[str],
    sheet: str | None,
    cells: str | None,
    of_runs: bool,
    in_pieces: bool,
    decimal: str | None,
    encoding: str | None,
    from_config: bool,
) -> Iterator[Sheet]:
    with _candidates(source, wanted, sheet, cells, encoding) as candidates:
        chosen = choose_table(source_name(source), candidates, wanted, of_runs, from_config)
        yield from _pieces_of(chosen, candidates, in_pieces, decimal)


def _pieces_of(chosen: Candidate, candidates: list[Candidate], in_pieces: bool, decimal: str | None) -> Iterator[Sheet]:
    """Takes each block of a table's rows through the stages."""
    grid = chosen.grid
    layout = chosen.layout
    others = []
    if not chosen.is_whole_sheet:
        others = [table.where for table in candidates if table is not chosen and holds_data(table)]
    refuse_shifted_rows(grid, layout)
    decimals = Decimals(decimal_marks_in(grid.head[layout.start :], grid.separator), decimal)
    # pandas knows only the decimal point, and would take 1.234 for granted.
    as_text = decimal == "," or "," in decimals.seen
    for block in grid.blocks(layout.start, as_text=as_text, in_pieces=in_pieces):
        table = table_in(block, grid, layout)
        box = replace(chosen.box, bottom=max(chosen.box.bottom, layout.start + len(block.cells)))
        yield Sheet(
            **vars(table),
            decimals=decimals,
            levels=chosen.levels,
            title=grid.title,
            cells=str(box) if others else None,
            other_tables=tuple(others),
        )
