import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractml.config.study import Config
from extractml.experiment.data import Factor
from extractml.experiment.dataset import Dataset, Response
from extractml.typeset.labels import Labels, as_heading, model_name, unit_text
from extractml.typeset.numbers import aligned, fixed, number, p_text, stars
from extractml.typeset.spans import parts_of


def labels_of(*factors, specs=None, **config):
    specs = {factor.name: {} for factor in factors} | (specs or {})
    none = np.zeros(0)
    dataset = Dataset(factors, (Response("tpc", "mg g-1"),), none, none, none, none, none, none, (), False, none)
    return Labels(Config(factors=specs, responses=["tpc"], **config), dataset)


@pytest.mark.parametrize(
    ("typed", "shown"),
    [
        ("ug ml-1", "µg mL⁻¹"),
        ("W/cm2", "W/cm²"),
        ("mg g^-1", "mg g⁻¹"),
        ("C", "°C"),
        ("mg GAE/100 g", "mg GAE/100 g"),
        ("mmol H2O2/g", "mmol H₂O₂/g"),
        ("mg cyanidin-3-glucoside/g", "mg cyanidin-3-glucoside/g"),
    ],
)
def test_units_get_real_powers(typed, shown):
    assert str(unit_text(typed)) == shown


def test_names_are_written_as_a_paper_writes_them():
    assert [*map(model_name, ["rsm", "ifoa-lssvm", "ga_bpnn", "linear", "myNet"])] == [
        "RSM",
        "IFOA-LS-SVM",
        "GA BPNN",
        "Linear",
        "myNet",
    ]
    assert [*map(as_heading, ["ph", "extraction_time", "p-coumaric acid", "β-carotene"])] == [
        "pH",
        "Extraction time",
        "p-coumaric acid",
        "β-carotene",
    ]


def test_a_name_that_was_typed_for_readers_beats_the_header():
    factor = Factor("Ethanol concentration", unit="%", label="EtOH")
    labels = labels_of(factor, Factor("time_min", unit="min"), specs={factor.name: {"column": "EtOH"}})
    assert str(labels.with_unit(factor.name)) == "Ethanol concentration (%)"
    assert str(labels.with_unit("time_min")) == "Time (min)"  # as in a run that has no labels


def test_two_columns_never_share_a_label_or_a_symbol():
    factors = Factor("solvent", ("water", "oil"), label="solvent"), Factor("share", unit="%", label="solvent")
    labels = labels_of(*factors, specs={"share": {"symbol": "X1"}})
    assert [str(labels.with_unit(factor.name)) for factor in factors] == ["Solvent", "Solvent (%)"]
    assert [str(labels.symbol(factor.name)) for factor in factors] == ["X₂", "X₁"]


def test_terms_are_written_in_symbols_whatever_the_names_hold():
    factors = Factor("a"), Factor("a:b", scale="log"), Factor("kind", ("x]:y", "z"))
    labels = labels_of(*factors)
    stored = ["a^2", "a:ln(a:b)", "a:kind[x]:y]", "lack of fit"]
    assert [str(labels.term(term)) for term in stored] == ["X₁²", "X₁X₂", "X₁X₃[x]:y]", "Lack of fit"]
    assert str(labels.term("ln(a:b)^2", actual=True)) == "(ln X₂)²"
    assert str(labels_of(*factors, report={"symbols": "A"}).term("a:ln(a:b)")) == "AB"


@given(st.floats(allow_nan=False, allow_infinity=False, min_value=-1e300, max_value=1e300))
def test_a_written_number_reads_back(value):
    text = "".join(span.text for span in parts_of(number(value)))
    assert "-" not in text and "e" not in text
    assert float(text.replace("−", "-").replace(" × 10", "e")) == pytest.approx(value, rel=6e-4, abs=1e-320)


def test_columns_share_their_decimals():
    assert aligned([21.7336, 0.9919, -0.0001, np.nan, 0.52]) == ["21.734", "0.992", "0.000", "", "0.520"]
    assert fixed(-0.004, 2) == "0.00"
    assert [p_text(p) + stars(p) for p in (1e-9, 0.0099, 0.049, 0.05, np.nan)] == [
        "<0.0001***",
        "0.0099**",
        "0.0490*",
        "0.0500",
        "",
    ]
