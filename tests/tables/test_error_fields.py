"""An error tells a program where the fault is, and not only its reader."""

import pandas as pd
import pytest
import xlsxwriter

from extractml.config.study import Config
from extractml.errors import InputError
from extractml.tables.sheet import read_sheet
from extractml.tables.study.reading import read_study

CLEAN = "x,y\n1,5\n2,6\n3,7\n"


def place_of(error):
    return error.key, error.line, error.row, error.column


@pytest.mark.parametrize(
    ("text", "options", "place"),
    [
        ("Title\n\nx,y (mg)\n1,5\n\n2,oops\n3,7\n", {}, (None, 6, 2, "y (mg)")),
        ("x,y\n1,5\n2,6\n3,oops\n", {"exclude_rows": [1]}, (None, 4, 3, "y")),
        ("x,y\nwater,5\noil,6\n", {}, (None, 2, 1, "x")),
        ("x,y\n1,5\n,6\n,7\n", {}, (None, 3, 2, "x")),
        ("x,y\n1,5\n2,1e200\n", {}, (None, 3, 2, "y")),
        ("x,y\n1,5\n2,6,9\n3,7\n", {}, (None, 3, None, None)),
        ("run,x,y\n1,1,5\n2,2,6\nMean,1.5,5.5\n", {}, (None, 4, 3, "run")),
        ("x,y\n1,5\n1,6\n", {}, ("factors.x", None, None, "x")),
        ("x,z\n1,5\n2,6\n", {}, ("responses.y", None, None, "y")),
        (CLEAN, {"block": "day"}, ("dataset.block", None, None, "day")),
        (CLEAN, {"group": ["batch"]}, ("dataset.group", None, None, "batch")),
        (CLEAN, {"average_by": ["flask"]}, ("dataset.average_by", None, None, "flask")),
        (CLEAN, {"exclude_rows": [9]}, ("dataset.exclude_rows", None, None, None)),
        (CLEAN, {"factors": {"x": {"low": 40, "high": 60}}}, ("factors.x.coded", None, None, "x")),
        (CLEAN, {"factors": {"x": {"type": "categorical", "levels": ["1", "2"]}}}, ("factors.x.levels", 4, 3, "x")),
        ("flask,x,y\na,1,5\na,2,6\n", {"average_by": ["flask"]}, ("dataset.average_by", 3, 2, "x")),
    ],
)
def test_a_fault_has_its_key_line_row_and_column(study, text, options, place):
    with pytest.raises(InputError) as caught:
        study(text, **options)
    assert place_of(caught.value) == place


def test_a_missing_file_belongs_to_its_key(study, tmp_path):
    with pytest.raises(InputError, match="no such file") as caught:
        study(tmp_path / "absent.csv")
    assert caught.value.key == "dataset.path"


def test_sheets_are_asked_for_by_key_and_by_argument(study, tmp_path):
    path = tmp_path / "two.xlsx"
    with xlsxwriter.Workbook(path) as book:
        for title in ("First", "Second"):
            sheet = book.add_worksheet(title)
            for index, row in enumerate([["x", "y"], [1, 5], [2, 6]]):
                sheet.write_row(index, 0, row)
    with pytest.raises(InputError, match=r"all fit.*`sheet=`") as caught:
        read_sheet(path, ["x"])
    assert caught.value.key is None
    for options in ({}, {"sheet": "Third"}):
        with pytest.raises(InputError) as caught:
            study(path, **options)
        assert caught.value.key == "dataset.sheet"


def test_a_table_in_memory_follows_the_dataset_keys_and_has_no_lines():
    table = pd.DataFrame({"x": [1, 2, 3], "y": ["1,250", "oops", "2,500"]})

    def read(**keys):
        return read_study(Config(dataset={"path": "unused", **keys}, factors=["x"], responses=["y"]), table)

    dataset = read(decimal="comma", exclude_rows=[2])
    assert dataset.rows.tolist() == [1, 3]
    assert dataset.y.ravel().tolist() == [1.25, 2.5]
    with pytest.raises(InputError) as caught:
        read(decimal="comma")
    assert place_of(caught.value) == (None, None, 2, "y")
