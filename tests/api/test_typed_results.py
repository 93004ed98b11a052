"""`view_table`, `enter_results` and `copy_table`."""

import pandas as pd
import pytest

import extractml
from extractml import InputError

TABLE = '\ufeffRun;Time (min);Note;Yield (%)\r\n1;10;"a;b";1,5\r\n2;20;007;2,5\r\n3;30;;4\r\n4;40;;\r\n'


@pytest.fixture
def config(tmp_path):
    (tmp_path / "runs.csv").write_bytes(TABLE.encode())
    path = tmp_path / "study.yaml"
    path.write_text("dataset: runs.csv\nfactors: [time]\nresponses: [yield]\n")
    return path


def test_the_view_has_the_cells_and_the_design(study, pomelo):
    view = extractml.view_table(study(pomelo))
    assert (view.design.kind, view.error, view.pending_rows) == ("box-behnken", None, [])
    pd.testing.assert_frame_equal(
        view.table.astype(float).reset_index(drop=True), pomelo.astype(float), check_column_type=False
    )


def test_a_faulty_cell_is_pointed_at_and_not_raised(config):
    extractml.enter_results(config, {2: {"Yield (%)": "lost"}})
    view = extractml.view_table(config)
    assert view.dataset is None
    assert view.table.loc[view.error.row, view.error.column] == "lost"


def test_only_the_typed_cell_changes(config):
    assert extractml.view_table(config).pending_rows == [4]
    extractml.enter_results(config, {4: {"Yield (%)": "5,5"}})
    assert config.with_name("runs.csv").read_bytes() == TABLE.replace("4;40;;", "4;40;;5,5").encode()
    assert extractml.view_table(config).dataset.y.ravel().tolist() == [1.5, 2.5, 4, 5.5]


def test_a_typed_formula_stays_text(config):
    extractml.enter_results(config, {4: {"Yield (%)": "=1+\n1"}})
    assert config.with_name("runs.csv").read_bytes().endswith(b"4;40;;'=1+ 1\r\n")


@pytest.mark.parametrize("results", [{0: {"Yield (%)": 1}}, {5: {"Yield (%)": 1}}, {1: {"Time (min)": 1}}])
def test_nothing_but_a_result_can_be_typed(config, results):
    with pytest.raises(InputError):
        extractml.enter_results(config, {4: {"Yield (%)": 1}} | results)
    assert config.with_name("runs.csv").read_bytes() == TABLE.encode()


def test_a_workbook_is_never_rewritten_but_can_be_copied(config):
    workbook = config.with_name("runs.xlsx")
    pd.DataFrame({"time": [10, 20, 30, 40], "yield": [1 / 3, 2, 4, None]}).to_excel(
        workbook, sheet_name="Data", index=False
    )
    before = workbook.read_bytes()
    extractml.edit_config(config, {"dataset.path": "runs.xlsx", "dataset.sheet": "Data"})
    with pytest.raises(InputError, match="never rewritten"):
        extractml.enter_results(config, {4: {"yield": 5}})
    with pytest.raises(InputError, match="does not exist yet"):
        extractml.copy_table(config, config.with_name("runs.csv"))
    extractml.copy_table(config, config.with_name("copy.csv"))
    extractml.enter_results(config, {4: {"yield": 5}})
    assert extractml.view_table(config).dataset.y.ravel().tolist() == [1 / 3, 2, 4, 5]
    assert workbook.read_bytes() == before
