"""Headers, formats, labels and groups as researchers save them. All numbers are simulated."""

import openpyxl
import pandas as pd
import pytest

from extractml.errors import InputError
from extractml.tables.sheet import read_sheet, whole_sheet
from extractml.tables.study.reading import read_measurements
from extractml.tables.syntax.whole_units import units_differ

FACTORS = ["temperature", "time", "ethanol"]


def test_four_header_rows(files, study):
    dataset = study(files / "four-header-rows.xlsx", FACTORS, ["yield"])[1]
    assert len(dataset.rows) == 15
    described = [(factor.label, factor.symbol, factor.unit) for factor in dataset.factors]
    assert described == [("Temperature", "x1", None), ("Time", "x2", "min"), ("Ethanol", "x3", "%")]


@pytest.mark.parametrize(
    ("header", "label", "symbol", "unit"),
    [
        ("B Time/min", "Time", "B", "min"),
        ("A:Temperatura (°C)", "Temperatura", "A", "°C"),
        ("C乙醇浓度/%", "乙醇浓度", "C", "%"),
        ("提取时间B/min", "提取时间", "B", "min"),
        ("维生素C", "维生素C", None, None),
        ("Ethanol (first step) (%)", "Ethanol (first step)", None, "%"),
        ("E coli", "E coli", None, None),
    ],
)
def test_a_header_gives_the_label_and_symbol(study, header, label, symbol, unit):
    dataset = study(f"{header},Y1: TPC (mg/g)\n10,1\n20,2\n", [label], ["tpc"])[1]
    (factor,) = dataset.factors
    assert (factor.label, factor.symbol, factor.unit, dataset.responses[0].label) == (label, symbol, unit, "TPC")


def test_bare_letter_tags(files, study):
    assert [factor.symbol for factor in study(files / "bare-letter-tags.csv", FACTORS, ["yield"])[1].factors] == [
        *"ABC"
    ]


def test_a_minitab_worksheet(write):
    table = read_sheet(write("C1\tC2\tC3-T\tC4\nStdOrder\tTime\tSolvent\tYield\n1\t10\twater\t5\n2\t20\toil\t6\n"))
    assert table.headers == ("StdOrder", "Time", "Solvent", "Yield")


def test_a_title_over_replicates(files):
    titles = [header.title for header in read_sheet(files / "one-header-over-replicates.xlsx").columns.values()]
    assert titles == [None, *["Oil recovered"] * 4]


def test_a_row_of_conditions(write):
    table = read_sheet(write("T (C),40,50\nt (min),yield (%),yield (%)\n5,1.7,2.2\n10,3.2,3.9\n20,5,6.4\n"))
    assert [header.condition for header in table.columns.values()] == [None, ("T (C)", "40"), ("T (C)", "50")]
    assert (table.numbers(table.headers[2]).values[0], table.columns[2].unit) == (2.2, "%")


@pytest.mark.parametrize("ending", ["xls", "ods"])
def test_percent_cells(files, ending):
    assert read_sheet(files / f"percent-cells.{ending}").numbers("y").values[:4].tolist() == [41, 52, 97, 102]


@pytest.mark.parametrize(
    ("header", "code_page"),
    [
        ("Concentração", "cp1252"),
        ("Größe", "cp1252"),
        ("Tamaño", "cp1252"),
        ("Téémpérâtùré", "utf-8"),
        ("乙醇浓度", "cp936"),
    ],
)
@pytest.mark.parametrize("title", ["", "Table 1\n\n"])
def test_letters_of_western_and_chinese_files(write, title, header, code_page):
    for encoding in (code_page, "utf-8"):
        text = f"{title}Tempo;{header}\n" + "20,0;5,01 ± 0,2\n" * 15
        assert read_sheet(write(text, encoding=encoding)).headers[1] == header


def test_formulas_without_a_value_and_hidden_rows(tmp_path, study):
    book = openpyxl.Workbook()
    for row in [["x", "y", "twice"], *([x, x + 0.5, f"=B{x + 1}*2"] for x in range(1, 5))]:
        book.active.append(row)
    book.active.row_dimensions[3].hidden = True
    path = tmp_path / "book.xlsx"
    book.save(path)
    (finding,) = study(path)[1].findings
    assert (finding.code, "hides row 2 " in finding.message) == ("hidden-rows", True)
    with pytest.raises(InputError, match="formula with no stored value"):
        study(path, responses=["twice"])
    with pytest.raises(InputError, match="formula with no stored value"):
        whole_sheet(path, [], None)


def test_zeros_that_stand_in_for_formulas(lay_out, study):
    with pytest.raises(InputError, match="formula with no stored value"):
        study(lay_out({"A1": [["x", "y"], *([x, f"=A{x + 1}*2"] for x in range(1, 5))]}))


@pytest.mark.parametrize("excluded", [[], list(range(1, 17))])
def test_two_methods_stacked(files, study, excluded):
    with pytest.raises(InputError, match="'Power' is empty for 'Microwave', 'Temperature' is empty for 'Ultrasound'"):
        study(files / "two-methods-stacked.csv", [*FACTORS, "power"], ["yield"], exclude_rows=excluded)


@pytest.mark.parametrize(
    "levels",
    [
        ("-", "+"),
        ("−", "+"),
        ("Low", "Medium", "High"),
        ("no", "yes"),
        ("Não", "Sim"),
        ("ausente", "presente"),
        ("低", "高"),
    ],
)
def test_known_levels_have_their_order(study, levels):
    rows = "".join(f"{level},{index}\n" for index, level in enumerate(reversed(levels)))
    assert study("x,y\n" + rows, {"x": {"type": "categorical"}})[1].factors[0].levels == levels


def test_whole_plots_share_a_fold(files, study):
    dataset = study(files / "whole-plots.csv", FACTORS, ["yield"], whole_plot="WP")[1]
    assert dataset.whole_plots.tolist() == dataset.groups.tolist() == [0, 0, 1, 1, 2, 2, 3, 3]
    assert not dataset.declared_groups


def test_a_standard_order_in_blocks_leaves_runs_independent(files, study):
    dataset = study(files / "std-order-in-blocks.csv", FACTORS, ["yield"], block="Block", group=["StdOrder"])[1]
    assert not dataset.declared_groups
    assert dataset.groups[:8].tolist() == dataset.groups[8:].tolist()


def test_groups_that_restart_in_each_block_merge_no_settings(study):
    rows = "".join(
        f"{day},{flask},{10 * day + flask},{assay}\n" for day in (1, 2) for flask in (1, 2) for assay in (5, 6)
    )
    dataset = study("day,flask,x,y\n" + rows, block="day", group=["flask"])[1]
    assert dataset.groups.tolist() == [0, 0, 1, 1, 2, 2, 3, 3]


@pytest.mark.parametrize(
    ("one", "other", "differ"),
    [
        ("mg/g", "mg/100 g", True),
        ("mg GAE/g", "mg GAE/100g DW", True),
        ("mg g-1", "µg/g", True),
        ("mg/g", "%", True),
        ("mg/g", "mg/mL", True),
        ("mg GAE/g", "mg QE/g", True),
        ("mg/g DW", "mg/g FW", True),
        ("µmol TE/g", "mmol TE/g", True),
        ("min", "h", True),
        ("mM", "M", True),
        ("g", "mg", True),
        ("g", "min", True),
        ("mL/g", "g/mL", True),
        ("mg/g", "mg GAE/g DW", False),
        ("mg/g", "mg·g⁻¹", False),
        ("mgGAE/g", "mg EAG/g", False),
        ("mg/100 g", "mg/100g", False),
        ("mg/mL", "g/L", False),
        ("%", "% v/v", False),
        ("%", "v/v", False),
        ("min", "minutes", False),
        ("°C", "C", False),
    ],
)
def test_units_are_compared_whole(one, other, differ):
    assert units_differ(one, other) == units_differ(other, one) == differ


def test_a_new_table_in_another_unit_is_refused(study):
    config, dataset = study("x,y (mg/g)\n1,10\n2,11\n")
    with pytest.raises(InputError, match="is in mg/100 g, but the study is in mg/g"):
        read_measurements(pd.DataFrame({"x": [1], "y (mg/100 g)": [1050]}), config, dataset)
