import io
import json

import docx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractml.export.cells import readable
from extractml.export.saving import save_tables
from extractml.export.text_formats import to_csv, to_json, to_latex, to_markdown
from extractml.text import escape_formula, file_stem, significant, unescape_formula

NAMES = ["<script>", "=1+1", "$x_1$", "[bold]", "a/b", "温度", "{=1+1}", "a|b", "@x"]
TABLE = pd.DataFrame({"name": NAMES, "=value": np.arange(9) / 7})


@given(st.text(alphabet="'=+-@a1.\t", max_size=5))
def test_escaping_a_formula_can_be_undone(cell):
    assert unescape_formula(escape_formula(cell)) == cell
    assert not escape_formula(cell).startswith(("=", "@", "\t"))


@given(st.text())
def test_a_file_stem_is_one_harmless_part(name):
    assert file_stem(name) and not set(file_stem(name)) & set('./\\:*?"<>| \0')


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_csv_keeps_every_digit(values):
    _, *cells = to_csv(pd.DataFrame({"x": values})).splitlines()
    assert [float(cell) for cell in cells] == values


def test_csv_runs_no_formula_and_keeps_odd_cells():
    cells = [*NAMES, 'say "a, b"', "two\nlines", "-1", "-x"]
    back = pd.read_csv(io.StringIO(to_csv(pd.DataFrame({"=name": cells, "flag": True, "gap": np.nan}))))
    assert list(back) == ["'=name", "flag", "gap"] and back["flag"].all() and back["gap"].isna().all()
    assert back["'=name"].tolist() == [f"'{cell}" if cell in ("=1+1", "@x", "-x") else cell for cell in cells]


def test_json_has_null_for_what_is_missing():
    table = pd.DataFrame({"a": [1.5, np.nan, np.inf], "b": pd.array([1, None, 2], "Int64"), "c": [True, False, True]})
    assert json.loads(to_json(table)) == [
        {"a": 1.5, "b": 1, "c": True},
        {"a": None, "b": None, "c": False},
        {"a": None, "b": 2, "c": True},
    ]


def test_markup_in_names_is_escaped():
    assert all(text in to_latex(TABLE) for text in (r"\$x\_1\$", r"\textless{}script", "{[}bold{]}"))
    assert all(text in to_markdown(TABLE) for text in (r"\<script\>", r"\[bold\]", r"a\|b", r"\$x_1\$"))


def test_office_files_hold_text_as_text_and_numbers_as_numbers(tmp_path):
    for ending in ("xlsx", "docx"):
        save_tables({"a/b: [1]": TABLE}, tmp_path / f"t.{ending}")
    rows = list(openpyxl.load_workbook(tmp_path / "t.xlsx").active.rows)[1:]
    assert [(name.value, name.data_type) for name, _ in rows] == [(name, "s") for name in NAMES]
    assert [value.value for _, value in rows] == pytest.approx(TABLE["=value"], rel=1e-15)
    assert [row.cells[0].text for row in docx.Document(tmp_path / "t.docx").tables[0].rows][1:] == NAMES


def test_numbers_have_sensible_digits():
    assert [significant(value) for value in (12345.678, 0.99999, 0.00123456, 3e-7, 0.0)] == [
        "12346",
        "1.000",
        "0.001235",
        "3e-07",
        "0",
    ]
    table = pd.DataFrame({"p": [1e-9, 0.04321], "time": [10.0, 12.5], "p_coumaric": [0.0, 0.123456]})
    assert readable(table) == [["< 0.0001", "10.0", "0"], ["0.0432", "12.5", "0.1235"]]
