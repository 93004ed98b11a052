"""The one reader: takes any table through the stages, to named columns of numbers or labels."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from extractml.errors import InputError
from extractml.experiment.dataset import Notation
from extractml.tables.cells.column_numbers import Numbers
from extractml.tables.cells.columns import decimal_marks_in, labels_in, numbers_in
from extractml.tables.files.grid import frame_block
from extractml.tables.files.opening import opened, source_name
from extractml.tables.layout.choose_table import choose_table, find_tables
from extractml.tables.layout.data_rows import refuse_shifted_rows
from extractml.tables.layout.summary_rows import refuse_summaries
from extractml.tables.layout.table import RawTable, table_in, table_of_frame
from extractml.tables.syntax.decimal_marks import Decimals
from extractml.tables.syntax.units import tidy

TableSource: TypeAlias = str | Path | pd.DataFrame


@dataclass(frozen=True)
class Sheet(RawTable):
    """A table whose columns can be read by name. Only those that are asked for need to be readable."""

    decimals: Decimals = field(default_factory=Decimals)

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


def read_sheet(source: TableSource, wanted: Sequence[str] = (), sheet: str | None = None) -> Sheet:
    """Reads a table of measurements whole, and refuses rows such as Mean. The arguments are those of `read_pieces`."""
    table = whole_sheet(source, wanted, sheet)
    refuse_summaries(table, runs_only=False)
    return table


def whole_sheet(
    source: TableSource,
    wanted: Sequence[str],
    sheet: str | None,
    *,
    decimal: str | None = None,
    encoding: str | None = None,
    from_config: bool = False,
) -> Sheet:
    """Reads a table whole, with any summary rows still in it. The arguments are those of `read_pieces`."""
    pieces = read_pieces(
        source, wanted, sheet, in_pieces=False, decimal=decimal, encoding=encoding, from_config=from_config
    )
    with closing(pieces):
        return next(pieces)


def read_pieces(
    source: TableSource,
    wanted: Sequence[str],
    sheet: str | None,
    *,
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
        pieces = _read_file(source, [tidy(name) for name in wanted], sheet, in_pieces, decimal, encoding)
    rows_so_far = 0
    try:
        for piece in pieces:
            if len(piece.rows):
                yield replace(piece, rows=piece.rows + rows_so_far)
                rows_so_far += len(piece.rows)
    except InputError as error:
        if not from_config:
            error.key = None
        raise
    if not rows_so_far:
        raise InputError(f"{piece.name} has a header but no rows of data.")


def _read_file(
    source: str | Path,
    wanted: Sequence[str],
    sheet: str | None,
    in_pieces: bool,
    decimal: str | None,
    encoding: str | None,
) -> Iterator[Sheet]:
    """Finds the table by a file's first rows, and then takes each block of its rows through the stages."""
    name = source_name(source)
    with opened(source, sheet, encoding) as grids:
        chosen = choose_table(name, find_tables(name, grids, wanted), wanted)
        grid = chosen.grid
        layout = chosen.layout
        refuse_shifted_rows(grid, layout)
        decimals = Decimals(decimal_marks_in(grid.head[layout.start :], grid.separator), decimal)
        # pandas knows only the decimal point, and would take 1.234 for granted.
        as_text = decimal == "," or "," in decimals.seen
        for block in grid.blocks(layout.start, as_text=as_text, in_pieces=in_pieces):
            table = table_in(block, grid, layout)
            yield Sheet(**vars(table), decimals=decimals)
