import csv
from pathlib import Path

import pytest
import xlsxwriter
from xlsxwriter.utility import xl_cell_to_rowcol

from extractml.config.study import Config
from extractml.tables.sheet import read_sheet
from extractml.tables.study.reading import read_study


@pytest.fixture
def files():
    return Path(__file__).with_name("files")


@pytest.fixture
def write(tmp_path):
    def write(text, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return write


@pytest.fixture
def column(write):
    """Reads cells as the one column of interest in a tab-separated file."""

    def read(*cells, header="v", beside="1"):
        text = f"other\t{header}\n" + "".join(f"{beside}\t{cell}\n" for cell in cells)
        return read_sheet(write(text), [header]).numbers(header)

    return read


@pytest.fixture
def study(write):
    """Gives the config and the dataset for a table's text or path."""

    def read(table, factors=("x",), responses=("y",), **dataset):
        path = write(table, "study.csv") if isinstance(table, str) else table
        factors, responses = (names if isinstance(names, dict) else list(names) for names in (factors, responses))
        config = Config(dataset={"path": str(path), **dataset}, factors=factors, responses=responses)
        return config, read_study(config)

    return read


@pytest.fixture
def lay_out(tmp_path):
    """Writes tables, given by their first cell or as (row, column), to one or several sheets, or to a CSV."""

    def write(tables=None, ending="xlsx", **sheets):
        path = tmp_path / f"laid-out.{ending}"
        grids = {title: _grid_of(placed) for title, placed in (sheets or {"Sheet1": tables}).items()}
        if ending == "csv":
            with path.open("w", newline="", encoding="utf-8") as file:
                csv.writer(file).writerows(grids["Sheet1"])
            return path
        with xlsxwriter.Workbook(path) as book:
            for title, grid in grids.items():
                sheet = book.add_worksheet(title)
                for index, row in enumerate(grid):
                    sheet.write_row(index, 0, row)
        return path

    return write


def _grid_of(tables):
    cells = {}
    for corner, rows in tables.items():
        top, left = xl_cell_to_rowcol(corner) if isinstance(corner, str) else corner
        cells |= {(top + i, left + j): cell for i, row in enumerate(rows) for j, cell in enumerate(row)}
    height, width = (max(places) + 1 for places in zip(*cells, strict=True))
    return [[cells.get((row, column), "") for column in range(width)] for row in range(height)]
