"""Every design that `design` lays out is recognized, also after a slip."""

import numpy as np
import pytest
import yaml

import extractml
from extractml.experiment.data import Factor
from extractml.experiment.recognition import recognize_design

DESIGNS = [
    *[(count, {"type": "box-behnken"}, "box-behnken") for count in (3, 4, 5, 6, 7)],
    *[(count, {"type": "central-composite"}, "central-composite") for count in (2, 3, 5)],
    (2, {"type": "central-composite", "alpha": "face-centred"}, "central-composite"),
    (3, {"type": "central-composite", "alpha": "face-centred"}, "central-composite"),
    (3, {"type": "central-composite", "alpha": "inscribed"}, "central-composite"),
    (6, {"type": "central-composite", "core": "half"}, "central-composite"),
    (3, {"type": "full-factorial"}, "full-factorial"),
    (3, {"type": "full-factorial", "centre_points": 3}, "full-factorial"),
    (3, {"type": "full-factorial", "levels": 3}, "full-factorial"),
    (7, {"type": "fractional-factorial", "runs": 8}, "fractional-factorial"),
    (6, {"type": "fractional-factorial", "runs": 16, "centre_points": 4}, "fractional-factorial"),
    (5, {"type": "plackett-burman", "runs": 12}, "plackett-burman"),
    (11, {"type": "plackett-burman"}, "plackett-burman"),
    (15, {"type": "plackett-burman", "runs": 20}, "plackett-burman"),
    (4, {"type": "definitive-screening"}, "definitive-screening"),
    (7, {"type": "definitive-screening"}, "definitive-screening"),
    (4, {"type": "orthogonal-array", "array": "L9"}, "orthogonal-array"),
    (5, {"type": "orthogonal-array", "array": "L16"}, "orthogonal-array"),
    (6, {"type": "orthogonal-array", "array": "L18"}, "orthogonal-array"),
    (3, {"type": "simplex-centroid"}, "mixture"),
    (4, {"type": "simplex-lattice"}, "mixture"),
    (3, {"type": "space-filling", "runs": 20}, "other"),
]


def laid_out(folder, count, spec):
    low = 0 if spec["type"].startswith("simplex") else -1
    factors = {f"x{index}": {"low": low, "high": 1} for index in range(count)}
    path = folder / "plan.yaml"
    path.write_text(yaml.safe_dump({"factors": factors, "responses": ["y"], "design": spec}), encoding="utf-8")
    return extractml.design(path).table[list(factors)].to_numpy(float)


def recognized(x):
    return recognize_design(tuple(Factor(f"x{index}") for index in range(x.shape[1])), x)


@pytest.mark.parametrize(("count", "spec", "kind"), DESIGNS, ids=str)
def test_a_design_is_recognized_through_a_slip(tmp_path, count, spec, kind):
    x = laid_out(tmp_path, count, spec)
    assert recognized(x).kind == kind
    if kind == "mixture":
        return
    assert recognized(np.exp(x)).kind == kind  # uneven levels
    added = np.vstack([x, np.linspace(0.13, 0.87, count)])
    assert recognized(added).kind == kind
    for row in (0, 3):
        assert recognized(np.delete(x, row, axis=0)).kind == kind
        misprinted = x.copy()
        misprinted[row, 1] += 0.07
        assert recognized(misprinted).kind == kind


@pytest.mark.parametrize(
    ("count", "runs", "resolution", "order"), [(7, 8, 3, "linear"), (6, 16, 4, "linear"), (6, 32, 6, "interactions")]
)
def test_a_fraction_has_its_resolution(tmp_path, count, runs, resolution, order):
    design = recognized(laid_out(tmp_path, count, {"type": "fractional-factorial", "runs": runs}))
    assert (design.resolution, design.richest_order) == (resolution, order)
    assert design.is_screening
    assert design.region_is_box


def test_the_phrase_ignores_a_covariate(tmp_path):
    x = laid_out(tmp_path, 3, {"type": "box-behnken"})
    factors = (Factor("a"), Factor("b"), Factor("c"), Factor("moisture", covariate=True))
    design = recognize_design(factors, np.column_stack([x, np.arange(17)]))
    assert design.phrase == "a three-factor Box-Behnken design of 17 runs, with five at the centre"
    assert not design.region_is_box


def test_alpha_is_measured_on_the_natural_scale(tmp_path):
    x = laid_out(tmp_path, 3, {"type": "central-composite", "alpha": "inscribed"})
    design = recognize_design(tuple(Factor(name, scale="log") for name in "abc"), 100**x)
    assert design.alpha == pytest.approx(8**0.25, abs=0.01)
    assert design.alpha_name == "rotatable"
