"""What is only shown refits nothing."""

import codecs

import numpy as np
import pytest

import extractml
from tests.helpers import fitted

SHOWN = [
    "factors.a.label=Ratio",
    "factors.a.symbol=X1",
    "factors.a.unit=mL/g",
    "responses.y.label=TFC",
    "responses.y.unit=mg",
]


def shown(run):
    factor = run.dataset.factors[0]
    response = run.dataset.responses[0]
    return [factor.label, factor.symbol, factor.unit, response.label, response.unit]


def test_labels_symbols_and_units_refit_nothing(study, pomelo, monkeypatch):
    first = fitted(study(pomelo))
    monkeypatch.delattr("extractml.fitting.open_study._fit")
    for source in ("study.yaml", first.path):
        assert shown(fitted(source, overrides=SHOWN)) == ["Ratio", "X1", "mL/g", "TFC", "mg"]


@pytest.mark.parametrize("change", ["responses.y.limits=[0, 50]", "factors.a.scale=log", "factors.a.role=covariate"])
def test_limits_scales_and_roles_change_the_fit(study, pomelo, change):
    first = fitted(study(pomelo))
    assert fitted("study.yaml", overrides=[change]).manifest["fit_key"] != first.manifest["fit_key"]
    with pytest.raises(extractml.InputError, match="already fitted"):
        fitted(first.path, overrides=[change])


IN_PER_CENT = ["responses.y.unit='%'"]


def from_to(table, low, high):
    return table.assign(y=np.interp(table["y"], (table["y"].min(), table["y"].max()), (low, high)))


@pytest.mark.parametrize(("low", "high", "limits"), [(2, 9, None), (120, 300, None), (60, 99, [0, 110])])
def test_a_unit_that_leaves_the_limits_as_they_are_refits_nothing(study, pomelo, monkeypatch, low, high, limits):
    first = fitted(study(from_to(pomelo, low, high), responses={"y": {"limits": limits}}))
    monkeypatch.delattr("extractml.fitting.open_study._fit")
    for source in ("study.yaml", first.path):
        assert fitted(source, overrides=IN_PER_CENT).findings == first.findings


def test_a_unit_that_sets_a_limit_refits_once_and_says_so(study, pomelo, monkeypatch):
    first = fitted(study(from_to(pomelo, 60, 99)))
    capped = fitted("study.yaml", overrides=IN_PER_CENT)
    assert [run.model("y", "rsm").limits[1] for run in (first, capped)] == [np.inf, 100]
    assert [finding.code for finding in capped.findings].count("unit-sets-limit") == 1
    with pytest.raises(extractml.InputError, match="may pass 100"):
        fitted(first.path, overrides=IN_PER_CENT)
    monkeypatch.delattr("extractml.fitting.open_study._fit")
    assert fitted("study.yaml", overrides=["responses.y.unit='% of the total'"]).findings == capped.findings


def test_a_runs_tables_open_in_excel_and_read_back(study, pomelo):
    run = extractml.optimize(study(pomelo.rename(columns={"a": "°C"})), jobs=1).run
    paths = list(run.path.rglob("*.csv"))
    assert len(paths) > 5 and all(path.read_bytes().startswith(codecs.BOM_UTF8) for path in paths)
    assert run.rows_of("coding", "y")["factor"][0] == "°C"
