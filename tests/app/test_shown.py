"""How the app shows cells and messages."""

import pytest

pytest.importorskip("shiny", reason='the app is not installed; add it with pip install ".[app]"')

from extractml.app.cell_grid import as_shown
from extractml.app.folder import StudyFolder
from extractml.app.visit import Visit
from extractml.app.widgets import words
from extractml.app.work import WorkPool


def test_a_formulas_result_is_rounded_and_what_was_typed_is_not():
    worked_out = {"1.42116149680464": "1.42116", "0.0399999999999992": "0.04", "4.5e+1%": "45%"}
    assert {text: as_shown(text) for text in worked_out} == worked_out
    typed = ["1234.5678", "2.50", "007", "20240101123456", "1,39", "2.140 ± 0.054ab", "12%", ""]
    assert [as_shown(text) for text in typed] == typed


def test_a_message_takes_labels_but_keeps_its_words_and_keys(tmp_path):
    folder = StudyFolder(tmp_path)
    labels = {"naoh": "NaOH", "dpph": "DPPH scavenging", "x1": "Power", "time": "Soaking time", "no": "NO"}
    message = "Higher naoh and x1 raise dpph's mean each time, in no row of 'naoh' in dpph.csv. Set `naoh`."
    shown = "".join(map(str, words(Visit(folder, WorkPool(folder)), message, labels)))
    assert words(Visit(folder, WorkPool(folder)), "Not read: X5:Y14.", {"X5": "Power"}) == ["Not read: X5:Y14."]
    assert shown == (
        "Higher NaOH and Power raise DPPH's mean each time, in no row of 'naoh' in dpph.csv. Set <code>naoh</code>."
    )
