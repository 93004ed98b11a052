"""Finds rows that the rest of a study contradicts, as a typo does, whichever models the config lists."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from extractml.arrays import Bools, Floats
from extractml.config.models.base import FamilySpec
from extractml.config.models.gp import GpSpec
from extractml.config.models.polynomial import RsmSpec
from extractml.experiment.data import Data, settings_of
from extractml.experiment.design_structure import centre_rows
from extractml.findings import Finding
from extractml.models.fitting import fit_models
from extractml.models.model import Model, Task
from extractml.models.transform import Transform
from extractml.text import plain

# The chance, by the yardstick's own account, that some row of a sound response lies as far out as a suspect must.
_FALSE_ALARM_CHANCE = 0.01
# The yardstick discounts a row in about a quarter of pure noise, so such a row must also lie outside this interval.
_DISCOUNTED_LEVEL = 0.99
# A smaller miss, as a share of the other rows' range, changes no answer however precise they are.
_SMALLEST_MISS = 0.1
# Fewer rows cannot outvote one of their number.
_FEWEST_ROWS = 8
# Further misses speak against the yardstick more than against the rows.
_MOST_SUSPECTS = 3
# Past these sizes a Gaussian process is too slow for a check that every fit pays for.
_MOST_GP_SETTINGS = 64
_MOST_GP_FACTORS = 16


@dataclass(frozen=True)
class SuspectRow:
    """A row whose value the others do not bear out."""

    row: int  # in the table
    observed: float
    expected: float
    ruled_out: bool  # otherwise it is only likelier an outlier than not

    @property
    def finding(self) -> Finding:
        """Names the row, with both values."""
        message = (
            f"The value in row {self.row} is {plain(self.observed, 6)}, where the other runs lead one to expect "
            f"about {plain(self.expected, 3)}. Check the lab record for a typo; only if something went wrong, list the "
            "row in `exclude_rows`."
        )
        if self.ruled_out:
            return Finding("outlier", message)
        return Finding("discounted-run", f"{message} If it is right, repeat that run.")


def suspect_rows(data: Data, transform: Transform) -> Iterator[SuspectRow]:
    """Finds each row that is far outside the interval that the others predict, or that the yardstick discounts.

    The row that the yardstick fits worst is left out, and predicted from the others. The yardstick is a Gaussian
    process, since in a small design a quadratic often cannot tell which of two opposite rows is at fault.

    Args:
        data: The rows of one response, in its own units.
        transform: The scale on which the config models it.
    """
    if len(data.y) < _FEWEST_ROWS:
        return
    yardstick = _yardstick(data)
    testable = _testable_rows(data)
    trusted = np.ones(len(data.y), bool)
    model = _fit(yardstick, data, trusted, transform, details=True)
    discounts_one = model is not None and any(finding.code == "discounted-run" for finding in model.findings)
    for _ in range(_MOST_SUSPECTS):
        if model is None or not (testable & trusted).any():
            return
        misses = _misses(model, data)
        worst = int(np.argmax(np.where(testable & trusted, misses, -1)))
        trusted[worst] = False
        model = _fit(yardstick, data, trusted, transform)
        if model is None:
            return
        model_of_block = model.in_block(data.blocks[worst])
        expected = float(model_of_block.predict(data.x[[worst]])[0])
        observed = float(data.y[worst])
        ruled_out = False
        if abs(observed - expected) > _SMALLEST_MISS * np.ptp(data.y[trusted]):
            ruled_out = _lies_outside(model_of_block, data, worst, 1 - _FALSE_ALARM_CHANCE / len(data.y))
        discounted = discounts_one and _lies_outside(model_of_block, data, worst, _DISCOUNTED_LEVEL)
        if not (ruled_out or discounted):
            return
        yield SuspectRow(int(data.rows[worst]), observed, expected, ruled_out)
        discounts_one = False


def with_expected_values(data: Data, suspects: Iterable[SuspectRow]) -> Data:
    """The same rows, with what the others lead one to expect in place of each suspect's value."""
    y = data.y.copy()
    for suspect in suspects:
        y[data.rows == suspect.row] = suspect.expected
    return replace(data, y=y)


def _misses(model: Model, data: Data) -> Floats:
    """How far each row lies from the model, on the scale on which that was fitted."""
    return np.abs(model.transformed(data.x, data.blocks) - model.transform.of(data).y)


def _yardstick(data: Data) -> FamilySpec:
    """The model that says what to expect of a row."""
    setting_count = len(np.unique(settings_of(data.x)))
    if setting_count <= _MOST_GP_SETTINGS and len(data.factors) <= _MOST_GP_FACTORS:
        return GpSpec(family="gp")
    return RsmSpec(family="rsm", order="auto")


def _testable_rows(data: Data) -> Bools:
    """Marks the rows of which the others can speak: not a lone centre point, nor the only row of a level or block."""
    centre = centre_rows(data)
    testable = ~centre | (centre.sum() > 1)
    kinds = [data.x[:, column] for column, factor in enumerate(data.factors) if factor.categorical]
    for kind in (*kinds, data.blocks):
        _, kind_of_row, counts = np.unique(kind, return_inverse=True, return_counts=True)
        testable &= counts[kind_of_row] > 1
    return testable


def _fit(spec: FamilySpec, data: Data, rows: Bools, transform: Transform, details: bool = False) -> Model | None:
    (fitted,) = fit_models(spec, data, [Task(rows.copy(), seed=0, details=details)], transform)
    if isinstance(fitted, Model):
        return fitted
    return None


def _lies_outside(model: Model, data: Data, position: int, level: float) -> bool:
    """Whether a row lies outside the interval that the model of the other rows predicts for it."""
    # Limits that were learned without the row must not be what rules it out.
    low, high = model.without_limits().interval(data.x[[position]], level)
    return bool(data.y[position] < low[0] or data.y[position] > high[0])
