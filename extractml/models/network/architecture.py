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
    """Applies a layer's activation function to its net inputs, in place."""
    if activation == "tansig":
        # MATLAB's own form of tanh, 2 / (1 + exp(−2·net)) − 1, takes half the time of numpy's.
        _logistic(net, 2.0)
        net -= 1.0
    elif activation == "logsig":
        _logistic(net, 1.0)
    return net


@np.errstate(over="ignore")
def _logistic(net: Floats, scale: float) -> None:
    """Overwrites `net` with scale / (1 + exp(−scale·net)). An overflow to ∞ gives the right limit, 0."""
    net *= -scale
    np.exp(net, out=net)
    net += 1.0
    np.divide(scale, net, out=net)


def _through_activation(activation: str, output: Floats, slope: Floats) -> Floats:
    """Carries a derivative from a neuron's output back to its net input."""
    if activation == "purelin":
        return slope
    derivative = np.square(output)
    if activation == "tansig":
        np.subtract(1, derivative, out=derivative)
    else:
        np.subtract(output, derivative, out=derivative)
    derivative *= slope
    return derivative


def _through_weights(weights: Floats, delta: Floats) -> Floats:
    """Carries a layer's δ back to the outputs of its sources."""
    if delta.shape[1] == 1:
        # From a single neuron the product is an outer one, which broadcasting does faster than BLAS.
        return weights * delta
    return weights @ delta


def first_feed(inputs: Floats) -> Floats:
    """Turns (rows, inputs) into the first layer's feed, (1 + inputs, rows)."""
    feed = np.ones((1 + inputs.shape[1], len(inputs)))
    feed[1:] = inputs.T
    return feed


def of_networks(values: Floats, networks: Bools | Ints | slice) -> Floats:
    """Selects the part of an array that belongs to some networks: all of it, if they share it."""
    if len(values) == 1:
        return values
    return values[networks]


@dataclass(frozen=True)
class Signals:
    """The values that a forward pass computes, which the backward pass needs again."""

    feeds: list[Floats]  # per layer: (networks, feed, rows)
    outputs: Floats  # (networks, rows)

    def take(self, networks: Bools) -> "Signals":
        """Selects the signals of some networks."""
        return Signals([of_networks(feed, networks) for feed in self.feeds], self.outputs[networks])

    def put(self, networks: Ints | slice, newer: "Signals") -> None:
        """Overwrites the signals of some networks. The first feed is the table, which never changes."""
        for feed, newer_feed in zip(self.feeds[1:], newer.feeds[1:], strict=True):
            feed[networks] = newer_feed
        self.outputs[networks] = newer.outputs


@dataclass(frozen=True)
class Architecture:
    """The layers of a network with one output, and how they are connected."""

    sizes: tuple[int, ...]  # inputs, hidden..., 1
    activations: tuple[str, ...]  # one per layer after the inputs
    wiring: str  # feedforward: a layer sees the one before it; cascade: it sees the inputs and all earlier layers

    @cached_property
    def shapes(self) -> tuple[tuple[int, int], ...]:
        """Per layer: its neurons, and the width of its feed."""
        sources = self.sizes[:-1]
        if self.wiring == "cascade":
            sources = tuple(accumulate(sources))
        return tuple((neurons, 1 + count) for neurons, count in zip(self.sizes[1:], sources, strict=True))

    @cached_property
    def spans(self) -> tuple[slice, ...]:
        """Per layer: where it lies in the flat vector of weights."""
        ends = accumulate((neurons * width for neurons, width in self.shapes), initial=0)
        return tuple(slice(start, stop) for start, stop in pairwise(ends))

    @property
    def weight_count(self) -> int:
        return int(self.spans[-1].stop)

    @property
    def functions(self) -> str:
        """The activations as tables show them, such as `tansig-purelin`."""
        return "-".join(self.activations)

    def __str__(self) -> str:
        return "-".join(map(str, self.sizes))

    def layers(self, weights: Floats) -> list[Floats]:
        """Splits flat (networks, weights) into one writable view (networks, neurons, feed) per layer."""
        return [weights[:, span].reshape(-1, *shape) for span, shape in zip(self.spans, self.shapes, strict=True)]

    def forward(self, weights: Floats, feed: Floats) -> Signals:
        """Passes the first feed through each network of (networks, weights)."""
        *hidden_layers, output_layer = self.layers(weights)
        feeds = [feed]
        for layer, activation in zip(hidden_layers, self.activations, strict=False):
            feed = self._next_feed(feed, activate(activation, layer @ feed))
            feeds.append(feed)
        net = (output_layer @ feed)[:, 0]
        return Signals(feeds, activate(self.activations[-1], net))

    def _next_feed(self, feed: Floats, outputs: Floats) -> Floats:
        """Puts a layer's outputs after the bias's 1 or, in a cascade, after its whole feed."""
        networks, neurons, rows = outputs.shape
        passed_on = feed.shape[1] if self.wiring == "cascade" else 1
        next_feed = np.empty((networks, passed_on + neurons, rows))
        next_feed[:, :passed_on] = feed[:, :passed_on]
        next_feed[:, passed_on:] = outputs
        return next_feed

    def backward(self, weights: Floats, signals: Signals, mask: Floats) -> list[Floats]:
        """Back-propagates δ = ∂output/∂net input: per layer (networks, neurons, rows), and 0 where `mask` is 0.

        The Jacobian's entry for a weight is its neuron's δ times its source's place in the feed.
        """
        layers = self.layers(weights)
        deltas = [_through_activation(self.activations[-1], signals.outputs, mask)[:, None]]
        for index in reversed(range(len(layers) - 1)):
            # This layer's neurons come last in the next feed, and keep that place in a cascade's later feeds.
            neurons = self.sizes[index + 1]
            next_width = self.shapes[index + 1][1]
            own = slice(next_width - neurons, next_width)
            slope = _through_weights(layers[index + 1][:, :, own].mT, deltas[0])
            if self.wiring == "cascade":
                for layer, delta in zip(layers[index + 2 :], deltas[1:], strict=True):
                    slope = slope + _through_weights(layer[:, :, own].mT, delta)
            outputs = signals.feeds[index + 1][:, own]
            deltas.insert(0, _through_activation(self.activations[index], outputs, slope))
        return deltas
