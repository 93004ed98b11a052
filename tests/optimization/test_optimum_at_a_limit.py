"""A response's limit puts a kink into desirability, and the optimum often lies right on it."""

import itertools

import pandas as pd
import pytest

import extractml


def test_the_optimum_is_exact_where_a_recovery_just_reaches_100():
    box_behnken = [row for row in itertools.product([-1, 0, 1], repeat=3) if row.count(0) in (1, 3)]
    table = pd.DataFrame(box_behnken, columns=["a", "b", "c"])
    table["recovery"] = 55 + 20 * table.sum(axis=1)
    table["purity"] = 50 - table["a"] ** 2 - 1.2 * table["b"] ** 2 - 1.5 * table["c"] ** 2
    config = {
        "factors": ["a", "b", "c"],
        "responses": {"recovery": {"limits": [0, 100]}, "purity": {}},
        "models": {"rsm": {"family": "rsm"}},
        "optimize": {"region": "range", "goals": {"purity": {"ramp": [0, 50]}}},
    }
    best = extractml.optimize(extractml.Study(config, table=table), how_sure=False).table.iloc[0]
    # By Lagrange, on the plane a + b + c = 2.25 each factor is inversely proportional to its cost in purity.
    assert best[["a", "b", "c"]].tolist() == pytest.approx([0.9, 0.75, 0.6], abs=1e-4)
    assert best["recovery_predicted"] == pytest.approx(100)
