"""How often the default limits cover the truth, and how wide they are, on simulated courses."""

import numpy as np
import pytest

from extractml.lab.kinetics.ranking import ranked_fits
from extractml.lab.kinetics.reading import TimeCourse

TIME = np.array([5.0, 10, 15, 20, 30, 45, 60, 90])
CURVE = 10 * -np.expm1(-0.05 * TIME)
TRIALS = 100


def separate(generator):
    return generator.normal(CURVE, 0.1)


def summed(generator):
    return (np.diff(CURVE, prepend=0) * generator.normal(1, 0.08, len(TIME))).cumsum()


def one_vessel(generator):
    return separate(generator) * generator.normal(1, 0.05)


def limits(draw, replicates, unit="%", cumulative=None, conditions=1):
    generator = np.random.default_rng(0)
    courses = []
    for trial in range(TRIALS):
        y = np.concatenate([draw(generator) for _ in range(replicates)])
        courses.append(TimeCourse(f"y{trial // conditions}", unit, {}, "t", None, np.tile(TIME, replicates), y, "y"))
    return np.array([fit.parameters["plateau"][1:] for (fit,) in ranked_fits(courses, ["first-order"], cumulative)])


def coverage(found):
    return ((found[:, 0] < 10) & (found[:, 1] > 10)).mean()


@pytest.mark.parametrize(("draw", "replicates"), [(summed, 1), (summed, 3), (one_vessel, 3)])
def test_limits_hold_where_errors_carry_over(draw, replicates):
    assert coverage(limits(draw, replicates)) >= 0.9


@pytest.mark.parametrize(("replicates", "unit"), [(1, "mg GAE/g"), (1, "mg/L"), (3, "%")])
def test_separate_samples_get_the_usual_limits(replicates, unit):
    found = limits(separate, replicates, unit)
    assert coverage(found) >= 0.9
    assert (found == limits(separate, replicates, unit, cumulative=False)).mean() >= 0.85


def test_one_fall_shows_that_no_condition_was_summed():
    assert (limits(separate, 1, conditions=TRIALS) == limits(separate, 1, cumulative=False)).all()
