from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from extractml.experiment.data import Factor
from extractml.experiment.level_spacing import natural_scales
from extractml.experiment.response_limits import is_share


def scale_of(levels, name="dose", unit=None, follow_ups=()):
    """The scale of a factor that is crossed with a second one of five levels."""
    x = np.array([*product(levels, [1, 2, 3, 4, 5]), *follow_ups], float)
    return natural_scales((Factor(name, unit=unit), Factor("other")), x)[0]


@pytest.mark.parametrize(
    ("levels", "scale"),
    [
        ((0.004, 0.00667, 0.02), "reciprocal"),
        ((0.004, 0.0067, 0.02), "reciprocal"),
        ((0.033, 0.05, 0.1), "reciprocal"),
        ((0.025, 0.04, 0.1), "reciprocal"),
        ((0.02, 0.025, 0.033, 0.05, 0.1), "reciprocal"),
        ((10, 20, 40), "log"),
        ((0.01, 0.1, 1), "log"),
        ((10, 32, 100), "log"),
        ((1, 3, 10, 30), "log"),
        ((1, 2, 5, 10, 20, 50), "log"),
        ((10, 20, 30), "linear"),
        ((10, 20, 45), "linear"),
        ((20, 30, 45), "linear"),
        ((20, 30, 60), "linear"),
        ((15, 25, 40), "linear"),
        ((1, 2, 5), "linear"),
        ((10, 20, 40, 50), "linear"),
        ((98, 100, 102), "linear"),
        ((0, 10, 100), "linear"),
        ((1, 100), "linear"),
    ],
)
def test_levels_give_the_scale_on_which_they_are_even(levels, scale):
    assert scale_of(levels) == scale


def test_the_factors_kind_counts():
    assert scale_of((20, 40, 80), "t", "°C") == "linear"
    assert scale_of((2, 4, 8), "pH") == "linear"
    assert scale_of((20, 30, 60), "loading", "g/L") == "reciprocal"


@pytest.mark.parametrize("alpha", [1.414, 1.682, 2.0])
def test_a_central_composite_design_typed_as_reciprocals(alpha):
    coded = np.array([*product([-1, 1], repeat=2), (alpha, 0), (-alpha, 0), (0, alpha), (0, -alpha), (0, 0)])
    x = 30 + 10 * coded
    x[:, 0] = [float(f"{1 / value:.2g}") for value in x[:, 0]]
    assert natural_scales((Factor("a"), Factor("b")), x) == ("reciprocal", "linear")


@given(st.lists(st.tuples(st.integers(1, 90), st.integers(1, 9)), max_size=2))
def test_follow_up_rows_do_not_flip_the_scale(follow_ups):
    assert scale_of((10, 20, 40), follow_ups=follow_ups) == "log"
    assert scale_of((10, 20, 30), follow_ups=follow_ups) == "linear"


@pytest.mark.parametrize(
    ("name", "unit", "share"),
    [
        ("yield", "% w/w", True),
        ("dpph_pct", None, True),
        ("Purity", None, True),
        ("recovery", "mg/g", False),
        ("recovery_mg_g", None, False),
        ("inhibition_zone", None, False),
        ("swelling", "%", False),
        ("tpc", None, False),
    ],
)
def test_a_share_of_a_whole_is_known_by_its_name_and_unit(name, unit, share):
    assert is_share([name], unit) == share
