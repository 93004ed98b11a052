"""A network's shape, and its passes forward and back for a whole stack of networks.

Rows lie along the last axis of every array. A layer's *feed* is what it sees: a 1 for the bias, then its sources.
Where all networks of a stack see the same table, the first feed is held once, with a first axis of length 1.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np

from extractml.arrays import Bools, Floats, Ints


def activate(activation: str, net: Floats) -> Floats:
    if activation == "tansig":
        return np.tanh(net)
    # 1 / (1 + exp(-net)), in a form that cannot overflow.
    return 0.5 + 0.5 * np.tanh(0.5 * net) if activation == "logsig" else net


def _through(activation: str, output: Floats, slope: Floats) -> Floats:
    """Carries a derivative from a neuron's output back to its net input."""
    if activation == "tansig":
        return slope * (1 - output * output)
    return slope * (output * (1 - output)) if activation == "logsig" else slope


def first_feed(inputs: Floats) -> Floats:
    """(1 + inputs, rows), from (rows, inputs)."""
    feed = np.ones((1 + inputs.shape[1], len(inputs)))
    feed[1:] = inputs.T
    return feed


def of_networks(values: Floats, networks: Bools | Ints | slice) -> Floats:
    """The part that belongs to some networks; all of it, if they share it."""
    return values if len(values) == 1 else values[networks]


@dataclass(frozen=True)
class Signals:
    """What a forward pass leaves."""

    feeds: list[Floats]  # per layer: (networks, feed, rows)
    outputs: Floats  # (networks, rows)

    def take(self, networks: Bools) -> "Signals":
        return Signals([of_networks(feed, networks) for feed in self.feeds], self.outputs[networks])

    def put(self, networks: Ints | slice, newer: "Signals") -> None:
        for old, new in zip([*self.feeds[1:], self.outputs], [*newer.feeds[1:], newer.outputs], strict=True):
            old[networks] = new


@dataclass(frozen=True)
class Architecture:
    sizes: tuple[int, ...]  # inputs, hidden..., 1
    activations: tuple[str, ...]  # one per layer after the inputs
    wiring: str

    @cached_property
    def shapes(self) -> tuple[tuple[int, int], ...]:
        """Per layer: its neurons, and the width of its feed."""
        seen = accumulate(self.sizes[:-1]) if self.wiring == "cascade" else self.sizes[:-1]
        return tuple((neurons, 1 + sources) for neurons, sources in zip(self.sizes[1:], seen, strict=True))

    @cached_property
    def spans(self) -> tuple[slice, ...]:
        """Per layer: where it lies in the flat vector of weights."""
        ends = accumulate((neurons * width for neurons, width in self.shapes), initial=0)
        return tuple(slice(start, stop) for start, stop in pairwise(ends))

    @property
    def weight_count(self) -> int:
        return int(self.spans[-1].stop)

    def __str__(self) -> str:
        return "-".join(map(str, self.sizes))

    def layers(self, weights: Floats) -> list[Floats]:
        """Views (networks, neurons, feed) of the flat (networks, weights)."""
        return [weights[:, span].reshape(-1, *shape) for span, shape in zip(self.spans, self.shapes, strict=True)]

    def forward(self, weights: Floats, feed: Floats) -> Signals:
        *hidden, last = self.layers(weights)
        feeds = [feed]
        for layer, activation in zip(hidden, self.activations, strict=False):
            kept = feed if self.wiring == "cascade" else feed[:, :1]
            outputs = activate(activation, layer @ feed)
            feed = np.empty((len(weights), kept.shape[1] + layer.shape[1], feed.shape[2]))
            feed[:, : kept.shape[1]], feed[:, kept.shape[1] :] = kept, outputs
            feeds.append(feed)
        return Signals(feeds, activate(self.activations[-1], (last @ feed)[:, 0]))

    def backward(self, weights: Floats, signals: Signals, mask: Floats) -> list[Floats]:
        """Per layer, δ = ∂output/∂net input as (networks, neurons, rows); 0 in the rows where `mask` is.

        The Jacobian's entry for a weight is its neuron's δ times its source's place in the feed.
        """
        layers, feeds = self.layers(weights), signals.feeds
        deltas = [_through(self.activations[-1], signals.outputs, mask)[:, None]]
        for index in range(len(layers) - 2, -1, -1):
            width = self.shapes[index + 1][1]
            own = slice(width - self.sizes[index + 1], width)
            readers = zip(layers[index + 1 :], deltas if self.wiring == "cascade" else deltas[:1], strict=False)
            first, *others = (_spread(layer[:, :, own].mT, delta) for layer, delta in readers)
            deltas.insert(0, _through(self.activations[index], feeds[index + 1][:, own], sum(others, first)))
        return deltas


def _spread(weights: Floats, delta: Floats) -> Floats:
    # From a single neuron the product is an outer one, which broadcasting does faster than BLAS.
    return weights * delta if delta.shape[1] == 1 else weights @ delta
