import datetime
import zipfile

import pytest
import xlsxwriter

from extractml.errors import InputError
from extractml.tables.files import workbook
from extractml.tables.sheet import read_sheet, whole_sheet

RUNS = [["x", "y"], [1, 2], [3, 4], [5, 6]]


@pytest.fixture
def book(tmp_path):
    """A cell is a value, or a value with its number format."""

    def write(merge=None, **sheets):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx") as file:
            for name, rows in sheets.items():
                sheet = file.add_worksheet(name)
                if merge:
                    sheet.merge_range(merge, "")
                for row, cells in enumerate(rows):
                    for column, cell in enumerate(cells):
                        value, form = cell if isinstance(cell, tuple) else (cell, "General")
                        sheet.write(row + 1, column + 1, value, file.add_format({"num_format": form}))
        return tmp_path / "book.xlsx"

    return write


def test_the_sheet_with_the_columns_is_found(book):
    path = book(Notes=[["Made on Monday"], ["by Ana"]], Runs=RUNS)
    assert read_sheet(path, ["x"]).numbers("y").values.tolist() == read_sheet(path).numbers("y").values.tolist()


def test_two_fitting_sheets_need_a_choice(book):
    path = book(Old=RUNS, New=[["x", "y"], [7, 8]])
    with pytest.raises(InputError, match=r"'Old', 'New' all fit.*dataset\.sheet"):
        whole_sheet(path, ["x"], None, of_runs=False, from_config=True)
    with pytest.raises(InputError, match=r"'Old', 'New' all fit\. Name one with `sheet=`\.$"):
        read_sheet(path, ["x"])
    assert read_sheet(path, ["x"], "new").numbers("y").values == [8]
    with pytest.raises(InputError, match="Did you mean 'New'"):
        read_sheet(path, ["x"], "Neww")


def test_percent_cells_read_as_they_are_shown(book):
    rows = [["x", "y"], [(0.4, "0%"), (0.4, '0.0"%"')], [(0.07, "0.000 %"), 1], [(1.234e-2, "0.00%"), 1]]
    sheet = read_sheet(book(Notes=[["none"]], Runs=rows))
    assert (sheet.numbers("x").values.tolist(), sheet.numbers("x").unit) == ([40, 7, 1.234], "%")
    assert sheet.numbers("y").values[0] == 0.4


@pytest.mark.parametrize("form", ["[h]:mm:ss", "h:mm"])
def test_ratios_that_became_times(book, form):
    rows = [["ratio"], *([((hours + 1 / 60) / 24, form)] for hours in (10, 30, 50))]
    assert read_sheet(book(Runs=rows)).numbers("ratio").values.tolist() == [10, 30, 50]


def test_dates_are_refused(book):
    with pytest.raises(InputError, match=r"row 2, column 'x'.*is a date"):
        read_sheet(book(Runs=[["x"], [1], [(datetime.date(2024, 1, 30), "d-mmm")]])).numbers("x")


def test_stored_numbers_are_never_in_doubt(book):
    assert read_sheet(book(Runs=[["x"], [1.234], ["2,5 ± 0,1"]])).numbers("x").values.tolist() == [1.234, 2.5]


def test_a_merged_label_belongs_to_each_of_its_rows(book):
    path = book(merge="B3:B4", Runs=[["solvent", "y"], ["water", 1], ["", 2], ["oil", 3]])
    assert read_sheet(path).labels("solvent").tolist() == ["water", "water", "oil"]


def test_size_limits(book, tmp_path, monkeypatch):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as file:
        file.add_worksheet().write(1_000_000, 16_000, 1)
    with pytest.raises(InputError, match="limit"):
        read_sheet(tmp_path / "far.xlsx")
    path = book(Runs=RUNS)
    monkeypatch.setattr(workbook, "MOST_BYTES", path.stat().st_size + 1)
    with pytest.raises(InputError, match="unpacks to more than"):
        read_sheet(path)


def test_open_document(tmp_path):
    def cell(kind, value):
        return f'<table:table-cell office:value-type="{kind}" office:value="{value}"/>'

    names = "".join(
        f'<table:table-cell office:value-type="string"><text:p>{n}</text:p></table:table-cell>' for n in ("x", "y (%)")
    )
    rows = "".join(
        f"<table:table-row>{row}</table:table-row>" for row in (names, cell("float", 1.5) + cell("percentage", 0.4))
    )
    spaces = " ".join(f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text"))
    table = f'<office:spreadsheet><table:table table:name="Runs">{rows}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        file.writestr("META-INF/manifest.xml", "<manifest/>")
        file.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body>{table}</office:body></office:document-content>",
        )
    sheet = read_sheet(tmp_path / "book.ods")
    assert sheet.numbers("x").values == [1.5]
    assert sheet.numbers("y").values == [40]


@pytest.mark.parametrize("ending", ["xls", "ods"])
def test_a_workbook_saved_by_libreoffice_reads_as_its_csv(files, ending):
    saved, clean = (read_sheet(files / f"clean.{kind}") for kind in (ending, "csv"))
    assert saved.headers == clean.headers
    assert all(saved.numbers(name).values.tolist() == clean.numbers(name).values.tolist() for name in clean.headers)
