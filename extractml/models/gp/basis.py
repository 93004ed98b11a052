"""What a surface is built from: the terms of a quadratic, and Matérn kernels for what it misses."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.experiment.design_structure import level_counts
from extractml.models.gp.arrangement import Arrangement
from extractml.models.gp.bend import bend

# A saturating factor rises steeply below this coded value, and levels off above it.
_KNEE = -0.75
_KNEE_WIDTH = 0.5
_KNEE_STRENGTH = -0.8
# Length scales of the kernels over all factors, as multiples of the one-factor kernels' length.
JOINT_LENGTHS = (2.0, 0.8)
# Wider tables cannot resolve a curve per factor, or every interaction, and would only pay for them.
_MOST_CURVES = 12
_MOST_INTERACTIONS = 4000
# So many levels cannot tell a saturating curve from a parabola.
_PARABOLA_LEVELS = 3


@dataclass(frozen=True)
class Basis:
    """The quadratic's terms and the kernels, for one table's input columns."""

    factor_of_column: Ints  # (columns,)
    numeric: Bools  # (columns,); the others are one-hot
    many_levels: Bools  # (columns,): more than a parabola takes
    stretch: Floats  # (columns,): multiplies distances in the joint kernels
    grouped: bool  # whether the user declared that some rows share an error
    saturating: bool  # whether the quadratic may be one in saturating factors
    arrangement: Arrangement | None = None  # of the input columns; the fields above are in its order
    blocked: bool = False  # whether the rows come in several blocks
    screening: bool = False  # whether it is a two-level design whose replicates do not tell the noise
    adaptive: bool = False  # whether the rows were chosen batch by batch, on the way to an optimum

    @classmethod
    def of(cls, inputs: Floats, factor_of_column: Ints, numeric: Bools, grouped: bool) -> "Basis":
        """The basis for these coded training settings, (rows, columns)."""
        many_levels = level_counts(inputs) > _PARABOLA_LEVELS
        # Distances grow with the number of factors, and so must the joint kernels' lengths.
        factor_count = factor_of_column[-1] + 1
        stretch = np.full(len(factor_of_column), min(2 / np.sqrt(factor_count), 1.0))
        return cls(factor_of_column, numeric, many_levels, stretch, grouped, saturating=True)

    @property
    def factor_count(self) -> int:
        return int(self.factor_of_column[-1]) + 1

    @property
    def column_count(self) -> int:
        return len(self.factor_of_column)

    def coded(self, inputs: Floats) -> Floats:
        """Arranges scaled inputs, and centres their one-hot columns."""
        if self.arrangement:
            inputs = self.arrangement.apply(inputs)
        return centre_levels(inputs, self.factor_of_column, self.numeric)

    @cached_property
    def terms(self) -> Ints:
        """The two columns that each term multiplies, (2, terms). The column -1 is the constant 1."""
        columns = np.arange(self.column_count)
        linear = [columns, np.full_like(columns, -1)]
        squares = [columns[self.numeric], columns[self.numeric]]
        interactions = np.array(np.nonzero(self.factor_of_column[:, None] < self.factor_of_column))
        if interactions.shape[1] > _MOST_INTERACTIONS:
            interactions = interactions[:, :0]
        return np.hstack([linear, squares, interactions])

    def monomials(self, coded: Floats) -> Floats:
        """The terms' values at coded rows, (variants, terms, rows).

        A term has a variant for each way to take its two columns straight or, if that is allowed, saturated.
        """
        # (straight or saturated, columns and the constant, rows)
        curves = np.ones((1 + self.saturating, coded.shape[1] + 1, len(coded)))
        curves[0, :-1] = coded.T
        if self.saturating:
            curves[1, :-1] = _saturated(coded.T)
        first, second = self.terms
        products = curves[:, None, first] * curves[:, second]
        return products.reshape(len(curves) ** 2, len(first), len(coded))

    def variant_shares(self, saturation: Floats) -> Floats:
        """How the variants of `monomials` mix, (draws, variants, terms).

        Args:
            saturation: The share by which each column is saturated, (draws, columns).
        """
        with_constant = np.hstack([saturation, np.zeros((len(saturation), 1))])
        by_curve = [1 - with_constant]
        if self.saturating:
            by_curve.append(with_constant)
        column_shares = np.stack(by_curve, axis=1)
        first, second = self.terms
        products = column_shares[:, :, None, first] * column_shares[:, None, :, second]
        shares = products.reshape(len(saturation), -1, len(first))

        # With few levels, saturating a factor's own terms would only move its optimum on a guess, so they keep the
        # first variant, which is straight. Its interactions can tell the two curves apart.
        of_one_factor = (second < 0) | (first == second)
        straight = of_one_factor & ~self.many_levels[first]
        shares[:, :, straight] = np.eye(shares.shape[1], 1)
        return shares

    @cached_property
    def curved_columns(self) -> Ints:
        """The columns that have a kernel of their own."""
        columns = np.flatnonzero(self.numeric)
        if len(columns) > _MOST_CURVES:
            return columns[:0]
        return columns

    def kernel_inputs(self, coded: Floats) -> list[Floats]:
        """For each kernel, the rows in units of its length scale: the one-factor kernels, then the joint ones."""
        one_factor = [coded[:, [column]] for column in self.curved_columns]
        stretched = coded * self.stretch
        joint = [stretched / length for length in JOINT_LENGTHS]
        return one_factor + joint

    def correlations(self, first: Floats, second: Floats) -> Floats:
        """Each kernel's correlations between two sets of coded rows, (kernels, first, second)."""
        pairs = zip(self.kernel_inputs(first), self.kernel_inputs(second), strict=True)
        return np.array([matern(distances(*pair)) for pair in pairs])


def centre_levels(inputs: Floats, factor_of_column: Ints, numeric: Bools) -> Floats:
    """Centres one-hot columns, so that 0 is the average level and two levels lie as far apart as -1 and +1."""
    if numeric.all():
        return inputs
    one_hot_widths = np.bincount(factor_of_column)[factor_of_column]
    centred = (inputs - 1 / one_hot_widths) * np.sqrt(2)
    return np.where(numeric, inputs, centred)


def distances(first: Floats, second: Floats) -> Floats:
    """Euclidean distances between two sets of rows, (first, second), times √5 as the Matérn 5/2 kernel takes them."""
    if first.shape[1] == 1:
        return np.abs(first * np.sqrt(5) - second.T * np.sqrt(5))
    # 5|a - b|² = -10 a·b + 5|a|² + 5|b|², which rounding can take a little below 0.
    squares = first @ (-10 * second.T)
    squares += 5 * (first**2).sum(axis=1)[:, None]
    squares += 5 * (second**2).sum(axis=1)
    np.abs(squares, out=squares)
    return np.sqrt(squares, out=squares)


def matern(distance: Floats) -> Floats:
    """The Matérn 5/2 correlation, (1 + d + d²/3) exp(-d). It leaves exp(-d) in `distance`."""
    # In place, since this is most of the time of a prediction.
    correlation = distance * (1 / 3)
    correlation += 1
    correlation *= distance
    correlation += 1
    np.negative(distance, out=distance)
    correlation *= np.exp(distance, out=distance)
    return correlation


def _knee(coded: Floats) -> Floats:
    return bend(coded - _KNEE, _KNEE_STRENGTH, _KNEE_WIDTH)


_KNEE_LOW, _KNEE_MIDDLE, _KNEE_HIGH = _knee(np.array([-1.0, 0.0, 1.0]))


def _saturated(coded: Floats) -> Floats:
    """The saturating curve. Like a straight factor, it is 0 at the centre and rises by 2 from -1 to +1."""
    return (_knee(coded) - _KNEE_MIDDLE) * (2 / (_KNEE_HIGH - _KNEE_LOW))
