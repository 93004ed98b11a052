import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractml.export.cells import readable
from extractml.export.latex import latex_text
from extractml.export.text_formats import to_latex


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("μg/g", r"\ensuremath{\mu}g/g"),
        ("IC₅₀", r"IC\textsubscript{5}\textsubscript{0}"),
        ("g⁻¹", r"g\textsuperscript{\ensuremath{-}}\textsuperscript{1}"),
        ("β ≥ −1", r"\ensuremath{\beta} \ensuremath{\geq} \ensuremath{-}1"),
        ("40 ℃（％）", r"40 °C(\%)"),
        ("Concentração ± 2", "Concentração ± 2"),
        ("温", r"\letteror{温}{(U+6E29)}"),
    ],
)
def test_symbols_become_latex(text, latex):
    assert latex_text(text) == latex


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_pdflatex_compiles_any_letter(tmp_path):
    codes = [*range(0x500), *range(0xE01, 0xE30), *range(0x1E00, 0x2300), *range(0x3380, 0x33E0), 0x6E29, 0x1F34A]
    letters = "".join(map(chr, codes))
    table = pd.DataFrame({"IC₅₀ (μg g⁻¹)": [letters[start : start + 40] for start in range(0, len(letters), 40)]})
    document = f"\\documentclass{{article}}\\begin{{document}}\n{to_latex(table)}\\end{{document}}\n"
    (tmp_path / "paper.tex").write_text(document, encoding="utf-8")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "paper.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, [line for line in done.stdout.splitlines() if line.startswith(b"!")]


def test_r2_keeps_its_digits_beside_the_press_of_peak_areas():
    table = pd.DataFrame({"value": [0.990512, 3.21456e15, 1.23456e-9]})
    assert [row[0] for row in readable(table)] == ["0.9905", "3.215e+15", "1.235e-09"]


@given(st.sampled_from([0.990512, 1.23456e-20, 12.5, 1234.567]), st.integers(0, 300))
def test_no_number_depends_on_the_size_of_its_neighbour(value, power):
    assert readable(pd.DataFrame({"x": [value, 10.0**power]}))[0] == readable(pd.DataFrame({"x": [value]}))[0]


def test_an_r2_of_zero_shows_no_rounding_noise():
    assert readable(pd.DataFrame({"train_r2": [0.97657, 2.2e-16, np.nan]})) == [["0.9766"], ["0.0000"], [""]]
