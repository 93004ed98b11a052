"""The digits, units and formulas of a paper."""

import re

import numpy as np
import pytest

from extractml.lab.wording import with_its_unit
from extractml.typeset.labels import with_formulas
from tests.reporting.test_prose import composite, paper_of, peak, run_of


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    table = composite({"Recovery (%)": peak})
    table.columns = ["CO2 flow (g/min)", *table.columns[1:]]
    table["Recovery (%)"] = (table["Recovery (%)"] / 10 + 5 * table.iloc[:, 0].rank(method="dense")).round(3)
    table["Viscosity (cP)"] = np.resize([1.31, 1.39, 1.35, 1.33, 1.36], len(table))
    table["Yield (g)"] = table["Recovery (%)"] * 10 + 0.005
    responses = {"Recovery (%)": {}, "Yield (g)": {}, "Viscosity (cP)": {"goal": "none"}}
    config = {"responses": responses, "models": {"rsm": {"family": "rsm"}}}
    return table, paper_of(run_of(table, 3, tmp_path_factory.mktemp("runs"), **config))


def test_measurements_keep_their_digits_wherever_they_stand(paper):
    table, text = paper
    assert re.search(r"viscosity from 1\.31\scP \(run 1\) to 1\.39\scP", text.results)
    lowest = f"{table['Yield (g)'].min():.3f}"
    assert f"yield from {lowest} g" in text.results
    assert f"and {lowest} to " in text.methods


def test_limits_have_their_unit(paper):
    assert "constrained to lie between 0 and 100%." in paper[1].methods


def test_a_range_of_no_width_is_put_into_words(paper):
    assert "within the region studied lay at its edge for CO₂ flow (" in paper[1].results


def test_only_known_formulas_get_subscripts():
    assert with_formulas("SC-CO2, H2O2 and Na2CO3/AlCl3") == "SC-CO₂, H₂O₂ and Na₂CO₃/AlCl₃"
    assert with_formulas("B12 X1 T2 N2 CO25 ECO2 Co2+") == "B12 X1 T2 N2 CO25 ECO2 Co2+"
    assert str(with_its_unit("co2_flow", "g CO2/min")) == "CO₂ flow (g CO₂/min)"
