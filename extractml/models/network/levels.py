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
from extractml.models.network.systems import Gradient
from extractml.models.stacked_matrices import diagonal, safe_damping


@dataclass(frozen=True, eq=False)
class Levels:
    """The rows of a one-hot factor, level by level, each level padded to the length of the longest."""

    columns: Ints  # (levels,): their places in the first feed
    rows: Ints  # (levels · longest,)
    is_real: Floats  # like `rows`: 0 where it is padding

    @classmethod
    def of(cls, inputs: Floats, columns: Ints) -> "Levels":
        """Sorts the rows of `inputs` by the one-hot factor in `columns`."""
        has_level = inputs[:, columns].T == 1  # (levels, rows)
        counts = has_level.sum(axis=1)
        is_real = np.arange(counts.max()) < counts[:, None]
        rows = np.zeros(is_real.shape, int)
        rows[is_real] = np.nonzero(has_level)[1]
        return cls(columns + 1, rows.ravel(), is_real.ravel().astype(float))

    def partition(self, architecture: Architecture) -> "LevelPartition":
        """Parts a network's weights into those that leave a level and the rest."""
        numbered = np.arange(architecture.weight_count, dtype=float)[None]
        places = [layer[0].astype(int) for layer in architecture.layers(numbered)]
        input_layers = len(places) if architecture.wiring == "cascade" else 1
        other_columns = []
        own = []
        rest = []
        for index, layer in enumerate(places):
            columns = np.arange(layer.shape[1])
            if index < input_layers:
                own.append(layer[:, self.columns])
                columns = np.delete(columns, self.columns)
            other_columns.append(columns)
            rest.append(layer[:, columns].ravel())
        return LevelPartition(self, input_layers, other_columns, np.vstack(own).T, np.concatenate(rest))


@dataclass(frozen=True)
class LevelPartition:
    """A network's weights, parted into those that leave a level and the rest."""

    levels: Levels
    input_layers: int  # how many layers see the inputs
    other_columns: list[Ints]  # per layer: the places in its feed that are not levels
    own: Ints  # (levels, neurons that see the inputs): places in the flat weights
    rest: Ints  # the places of all other weights


class LevelSystem:
    """The normal equations as the blocks A, B and C."""

    def __init__(self, partition: LevelPartition, jacobian: Jacobian) -> None:
        levels = partition.levels
        level_count = len(levels.columns)
        deltas: list[Floats] = [delta.take(levels.rows, axis=2) * levels.is_real for delta in jacobian.deltas]
        other_feeds = [
            feed[:, columns].take(levels.rows, axis=2)
            for feed, columns in zip(jacobian.feeds, partition.other_columns, strict=True)
        ]
        rest = outer_products(deltas, other_feeds)

        # A level's feed is 1 in its own rows, unless a prior has scaled it.
        column_of_row = np.repeat(levels.columns, len(levels.rows) // level_count)
        input_layers = zip(deltas[: partition.input_layers], jacobian.feeds, strict=False)
        own_parts = [delta * feed[:, None, column_of_row, levels.rows] for delta, feed in input_layers]
        own_by_level = _by_level(np.concatenate(own_parts, axis=1), level_count)

        self.partition = partition
        self.a = own_by_level @ own_by_level.mT  # (networks, levels, own, own)
        self.b = own_by_level @ _by_level(rest, level_count).mT  # (networks, levels, own, rest)
        self.c = rest @ rest.mT  # (networks, rest, rest)

    def _eliminate(self, networks: Ints | slice, damping: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Computes A⁻¹, A⁻¹B as (networks, levels · own, rest), S, and the damping that is in them."""
        a = self.a[networks].copy()
        b = self.b[networks]
        schur = self.c[networks].copy()
        trace = diagonal(a).sum(axis=(1, 2)) + diagonal(schur).sum(axis=1)
        damping = safe_damping(damping, trace)
        diagonal(a)[:] += damping[:, None, None]
        diagonal(schur)[:] += damping[:, None]
        a_inverse = np.linalg.inv(a)
        flat = (len(b), -1, b.shape[3])
        a_inverse_b = (a_inverse @ b).reshape(flat)
        schur -= b.reshape(flat).mT @ a_inverse_b
        return a_inverse, a_inverse_b, schur, damping

    def step(self, networks: Ints | slice, gradient: Gradient, damping: Floats) -> Floats:
        """Solves S·Δrest = g_rest − (A⁻¹B)ᵀ·g_own, and then takes Δown = A⁻¹·g_own − A⁻¹B·Δrest."""
        a_inverse, a_inverse_b, schur, _ = self._eliminate(networks, damping)
        right = gradient.total[networks]
        own = right.take(self.partition.own, axis=1)[..., None]
        rest = right.take(self.partition.rest, axis=1)[..., None]
        rest_step = np.linalg.solve(schur, rest - a_inverse_b.mT @ own.reshape(len(own), -1, 1))
        own_step = a_inverse @ own - (a_inverse_b @ rest_step).reshape(own.shape)
        step = np.empty_like(right)
        step[:, self.partition.rest] = rest_step[..., 0]
        step[:, self.partition.own] = own_step[..., 0]
        return step

    def effective_weights(self, decay: Floats) -> Floats:
        """Computes γ = weights − decay·tr (JᵀJ + decay·I)⁻¹, where that trace is tr A⁻¹ + tr S⁻¹·(I + (A⁻¹B)ᵀ·A⁻¹B)."""
        a_inverse, a_inverse_b, schur, decay = self._eliminate(slice(None), decay)
        right = a_inverse_b.mT @ a_inverse_b + np.eye(schur.shape[1])
        trace = diagonal(a_inverse).sum(axis=(1, 2)) + diagonal(np.linalg.solve(schur, right)).sum(axis=1)
        weight_count = self.partition.own.size + self.partition.rest.size
        return weight_count - decay * trace


def _by_level(jacobian: Floats, level_count: int) -> Floats:
    """Views (networks, weights, levels · longest) as (networks, levels, weights, longest)."""
    networks, weights, _ = jacobian.shape
    return jacobian.reshape(networks, weights, level_count, -1).swapaxes(1, 2)
