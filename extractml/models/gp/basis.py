"""What a surface is built from: the terms of a quadratic, and Matérn kernels for what it misses."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from extractml.arrays import Bools, Floats, Ints
from extractml.models.gp.bend import bend

# A saturating factor rises steeply below this coded value, and levels off above it.
_KNEE, _KNEE_WIDTH, _KNEE_STRENGTH = -0.75, 0.5, -0.8
# Length scales of the kernels over all factors, as multiples of the one-factor kernels' length.
JOINT_LENGTHS = (2.0, 0.8)
# Wider tables cannot resolve a curve per factor, or every interaction, and would only pay for them.
_MOST_CURVES = 12
_MOST_INTERACTIONS = 4000


@dataclass(frozen=True)
class Basis:
    owners: Ints  # (columns,): the factor that each input column comes from
    numeric: Bools  # (columns,); the others are one-hot
    many_levels: Bools  # (columns,): more than three
    stretch: Floats  # (columns,): multiplies distances in the joint kernels
    grouped: bool  # whether the user declared that some runs share an error
    saturating: bool  # whether the quadratic may be one in saturating factors

    @classmethod
    def of(cls, inputs: Floats, owners: Ints, numeric: Bools, grouped: bool) -> "Basis":
        levels = 1 + (np.diff(np.sort(inputs, axis=0), axis=0) > 0).sum(axis=0)
        # Distances grow with the number of factors, and so must the joint kernels' lengths.
        stretch = np.full(len(owners), min(2 / np.sqrt(owners[-1] + 1), 1.0))
        return cls(owners, numeric, levels > 3, stretch, grouped, saturating=True)

    @property
    def factor_count(self) -> int:
        return int(self.owners[-1]) + 1

    def coded(self, inputs: Floats) -> Floats:
        """Centres one-hot columns, so that 0 is the average level and two levels lie as far apart as -1 and +1."""
        if self.numeric.all():
            return inputs
        return np.where(self.numeric, inputs, (inputs - 1 / np.bincount(self.owners)[self.owners]) * np.sqrt(2))

    @cached_property
    def terms(self) -> Ints:
        """(2, terms): the columns that each term multiplies. Both are one column in a square; -1 is a constant."""
        columns = np.arange(len(self.owners))
        pairs = np.array(np.nonzero(self.owners[:, None] < self.owners))
        if pairs.shape[1] > _MOST_INTERACTIONS:
            pairs = pairs[:, :0]
        return np.hstack([[columns, np.full_like(columns, -1)], [columns[self.numeric]] * 2, pairs])

    def monomials(self, coded: Floats) -> Floats:
        """(variants, terms, rows): each term with either of its columns straight or, if allowed, saturated."""
        curves = np.ones((1 + self.saturating, coded.shape[1] + 1, len(coded)))
        curves[0, :-1] = coded.T
        if self.saturating:
            curves[1, :-1] = (_knee(coded.T) - _KNEE_MIDDLE) * (2 / (_KNEE_HIGH - _KNEE_LOW))
        first, second = self.terms
        return (curves[:, None, first] * curves[:, second]).reshape(len(curves) ** 2, len(first), len(coded))

    def variant_shares(self, saturation: Floats) -> Floats:
        """(draws, variants, terms): how `monomials` mix when each column is saturated by a share, (draws, columns)."""
        padded = np.hstack([saturation, np.zeros((len(saturation), 1))])
        shares = np.stack([1 - padded, padded][: 1 + self.saturating], axis=1)
        first, second = self.terms
        mixed = (shares[:, :, None, first] * shares[:, None, :, second]).reshape(len(shares), -1, len(first))
        # Three levels cannot tell a saturating curve from a parabola, so saturating a factor's own terms would only
        # move its optimum on a guess. Its interactions can tell.
        straight = ~self.many_levels[first] & ((second < 0) | (first == second))
        mixed[:, :, straight] = np.eye(mixed.shape[1], 1)
        return mixed

    @cached_property
    def curved(self) -> Ints:
        """The columns that have a kernel of their own."""
        columns = np.flatnonzero(self.numeric)
        return columns if len(columns) <= _MOST_CURVES else columns[:0]

    def spaces(self, coded: Floats) -> list[Floats]:
        """For each kernel, the rows in units of its length scale: the `curved` columns, then the joint kernels."""
        stretched = coded * self.stretch
        return [coded[:, [column]] for column in self.curved] + [stretched / length for length in JOINT_LENGTHS]

    def kernels(self, first: Floats, second: Floats) -> Iterator[Floats]:
        """Each kernel's correlations between two sets of coded rows; one at a time, since they can be large."""
        return (matern(distances(*pair)) for pair in zip(self.spaces(first), self.spaces(second), strict=True))


def distances(first: Floats, second: Floats) -> Floats:
    """(first, second), times √5 as the Matérn 5/2 kernel takes them."""
    if first.shape[1] == 1:
        return np.abs(first * np.sqrt(5) - second.T * np.sqrt(5))
    squares = first @ (-10 * second.T)
    squares += 5 * (first**2).sum(axis=1)[:, None]
    squares += 5 * (second**2).sum(axis=1)
    return np.sqrt(np.abs(squares, out=squares), out=squares)


def matern(distance: Floats) -> Floats:
    return (1 + distance * (1 + distance / 3)) * np.exp(-distance)


def _knee(coded: Floats) -> Floats:
    return bend(coded - _KNEE, _KNEE_STRENGTH, _KNEE_WIDTH)


_KNEE_LOW, _KNEE_MIDDLE, _KNEE_HIGH = _knee(np.array([-1.0, 0.0, 1.0]))
