"""A design's name claims no combination and no replicate that was not run."""

from itertools import product

import numpy as np
import pytest

from extractml.experiment.data import Factor
from extractml.experiment.recognition import recognize_design

GRID = np.array(list(product(range(5), range(3), range(2))), float)
CUBE = np.array(list(product([-1, 1], repeat=3)), float)
THRICE = np.tile(GRID, (3, 1))


@pytest.mark.parametrize(
    ("x", "ending"),
    [
        (THRICE, "full factorial design (5 × 3 × 2) of 90 runs, with three replicates"),
        (THRICE[1:], "full factorial design (5 × 3 × 2) of 89 runs, with unequal replication"),
        (GRID[1:], "incomplete factorial design (5 × 3 × 2) of 29 runs, with 29 of its 30 combinations"),
        (np.tile(GRID[1:], (3, 1))[2:], "of 85 runs, with 29 of its 30 combinations and unequal replication"),
        (np.vstack([CUBE, CUBE, np.zeros((5, 3))]), "of 21 runs, with five at the centre and two replicates"),
        (np.vstack([CUBE, CUBE[1:], np.zeros((5, 3))]), "with five at the centre and unequal replication"),
    ],
)
def test_the_phrase_owns_up_to_gaps(x, ending):
    factors = tuple(Factor(name) for name in "abc")
    assert recognize_design(factors, x).phrase.endswith(ending)
