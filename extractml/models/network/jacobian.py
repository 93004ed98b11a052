"""The Jacobian J of a stack's outputs by its weights, kept as its factors: per layer, J = δ ⊗ feed in each row."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.models.network.architecture import Architecture, of_networks


@dataclass(frozen=True)
class Jacobian:
    """The factors of J, with the products that need no more than them."""

    architecture: Architecture
    deltas: list[Floats]  # per layer: (networks, neurons, rows)
    feeds: list[Floats]  # per layer: (networks, feed, rows)

    def take(self, networks: Ints | slice) -> "Jacobian":
        """Selects the Jacobians of some networks."""
        deltas = [of_networks(delta, networks) for delta in self.deltas]
        feeds = [of_networks(feed, networks) for feed in self.feeds]
        return Jacobian(self.architecture, deltas, feeds)

    def times(self, weights: Floats) -> Floats:
        """Computes J·w: (networks, rows)."""
        layers = zip(self.architecture.layers(weights), self.deltas, self.feeds, strict=True)
        products = [((layer @ feed) * delta).sum(axis=1) for layer, delta, feed in layers]
        return sum(products[1:], start=products[0])

    def transposed_times(self, residuals: Floats) -> Floats:
        """Computes Jᵀ·r: (networks, weights)."""
        product = np.empty((len(residuals), self.architecture.weight_count))
        for layer, delta, feed in zip(self.architecture.layers(product), self.deltas, self.feeds, strict=True):
            np.matmul(delta * residuals[:, None], feed.mT, out=layer)
        return product


def outer_products(deltas: list[Floats], feeds: list[Floats]) -> Floats:
    """Writes Jᵀ out: (networks, weights, rows)."""
    networks, _, rows = deltas[0].shape
    counts = [delta.shape[1] * feed.shape[1] for delta, feed in zip(deltas, feeds, strict=True)]
    matrix = np.empty((networks, sum(counts), rows))
    start = 0
    for delta, feed, count in zip(deltas, feeds, counts, strict=True):
        part = matrix[:, start : start + count].reshape(networks, delta.shape[1], feed.shape[1], rows)
        np.multiply(delta[:, :, None], feed[:, None], out=part)
        start += count
    return matrix
