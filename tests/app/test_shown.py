"""How the app shows cells and tables."""

import pytest

pytest.importorskip("shiny", reason='the app is not installed; add it with pip install ".[app]"')

from extractml.app.cell_grid import as_shown


def test_a_formulas_result_is_rounded_and_what_was_typed_is_not():
    worked_out = {"1.42116149680464": "1.42116", "0.0399999999999992": "0.04", "4.5e+1%": "45%"}
    assert {text: as_shown(text) for text in worked_out} == worked_out
    typed = ["1234.5678", "2.50", "007", "20240101123456", "1,39", "2.140 ± 0.054ab", "12%", ""]
    assert [as_shown(text) for text in typed] == typed
