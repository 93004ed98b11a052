"""The damped step with a many-level factor's weights eliminated first (a Schur complement).

A row has one level, so the weights of different levels never meet in JᵀJ:

    JᵀJ + c·I = [A  B]    A is block-diagonal, with a small block for each level
                [Bᵀ C]    S = C − Bᵀ·A⁻¹·B is as large as the other weights are many
"""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.models.network.architecture import Architecture
from extractml.models.network.jacobian import Jacobian, outer_products
from extractml.models.network.linear_algebra import diagonal, safe_damping
from extractml.models.network.systems import Gradient


@dataclass(frozen=True, eq=False)
class Levels:
    """The rows of a one-hot factor, level by level, each level padded to the length of the longest."""

    columns: Ints  # (levels,): their places in the first feed
    rows: Ints  # (levels · longest,)
    real: Floats  # like `rows`: 0 where it is padding

    @classmethod
    def of(cls, inputs: Floats, columns: Ints) -> "Levels":
        hot = inputs[:, columns].T == 1
        counts = hot.sum(axis=1)
        real = np.arange(counts.max()) < counts[:, None]
        rows = np.zeros(real.shape, int)
        rows[real] = np.nonzero(hot)[1]
        return cls(columns + 1, rows.ravel(), real.ravel().astype(float))

    def split(self, architecture: Architecture) -> "LevelPartition":
        places = [layer[0] for layer in architecture.layers(np.arange(architecture.weight_count, dtype=float)[None])]
        readers = len(places) if architecture.wiring == "cascade" else 1
        kept = [
            np.delete(np.arange(layer.shape[1]), self.columns if index < readers else [])
            for index, layer in enumerate(places)
        ]
        own = np.vstack([layer[:, self.columns] for layer in places[:readers]]).T
        rest = np.concatenate([layer[:, columns].ravel() for layer, columns in zip(places, kept, strict=True)])
        return LevelPartition(self, readers, kept, own.astype(int), rest.astype(int))


@dataclass(frozen=True)
class LevelPartition:
    """A network's weights, parted into those that leave a level and the rest."""

    levels: Levels
    readers: int  # how many layers see the inputs
    kept: list[Ints]  # per layer: the places in its feed that are not levels
    own: Ints  # (levels, neurons that see the inputs): places in the flat weights
    rest: Ints


class LevelSystem:
    def __init__(self, split: LevelPartition, jacobian: Jacobian) -> None:
        rows, count = split.levels.rows, len(split.own)
        deltas: list[Floats] = [delta.take(rows, axis=2) * split.levels.real for delta in jacobian.deltas]
        feeds = [feed[:, kept].take(rows, axis=2) for feed, kept in zip(jacobian.feeds, split.kept, strict=True)]
        rest = outer_products(deltas, feeds)
        # A level's feed is 1 in its own rows, unless a prior has scaled it.
        hot = np.repeat(split.levels.columns, len(rows) // count)
        readers = zip(deltas[: split.readers], jacobian.feeds, strict=False)
        own = np.concatenate([delta * feed[:, None, hot, rows] for delta, feed in readers], axis=1)
        own_by_level, rest_by_level = (part.reshape(*part.shape[:2], count, -1).swapaxes(1, 2) for part in (own, rest))
        self.split = split
        self.a = own_by_level @ own_by_level.mT  # (networks, levels, own, own)
        self.b = own_by_level @ rest_by_level.mT  # (networks, levels, own, rest)
        self.c = rest @ rest.mT  # (networks, rest, rest)

    def _eliminate(self, networks: Ints | slice, damping: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """A⁻¹, A⁻¹B as (networks, levels · own, rest), S, and the damping that is in them."""
        a, b, schur = self.a[networks].copy(), self.b[networks], self.c[networks].copy()
        damping = safe_damping(damping, diagonal(a).sum(axis=(1, 2)) + diagonal(schur).sum(axis=1))
        diagonal(a)[:] += damping[:, None, None]
        diagonal(schur)[:] += damping[:, None]
        inverse = np.linalg.inv(a)
        flat = (len(b), -1, b.shape[3])
        carried = (inverse @ b).reshape(flat)
        schur -= b.reshape(flat).mT @ carried
        return inverse, carried, schur, damping

    def step(self, networks: Ints | slice, pull: Gradient, damping: Floats) -> Floats:
        inverse, carried, schur, _ = self._eliminate(networks, damping)
        gradient = pull.total[networks]
        own, rest = (gradient.take(places, axis=1)[..., None] for places in (self.split.own, self.split.rest))
        rest = np.linalg.solve(schur, rest - carried.mT @ own.reshape(len(own), -1, 1))
        step = np.empty_like(gradient)
        step[:, self.split.rest] = rest[..., 0]
        step[:, self.split.own] = (inverse @ own - (carried @ rest).reshape(own.shape))[..., 0]
        return step

    def effective_weights(self, decay: Floats) -> Floats:
        """The trace of the inverse is tr A⁻¹ + tr S⁻¹·(I + (A⁻¹B)ᵀ·A⁻¹B)."""
        inverse, carried, schur, decay = self._eliminate(slice(None), decay)
        right = carried.mT @ carried + np.eye(schur.shape[1])
        trace = diagonal(inverse).sum(axis=(1, 2)) + diagonal(np.linalg.solve(schur, right)).sum(axis=1)
        return self.split.own.size + self.split.rest.size - decay * trace
