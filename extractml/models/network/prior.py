"""What Bayesian regularization believes of the weights before it sees data: normal, with a mean and a spread each.

Only the spreads' ratios matter, since the evidence sets their common scale.
"""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.models.network.architecture import Architecture
from extractml.models.network.starts import WIDTH

# tanh bends most at this net input, where its third derivative is zero.
_BEND = float(np.arctanh(3**-0.5))
# The smooth prior's spreads. Small weights into a neuron keep it near the bend, and large ones out make up for that.
_HIDDEN_BIAS = 0.1
_FROM_INPUT = 0.3
_FROM_NEURON = 0.5
_TO_OUTPUT = 5.0
_OUTPUT_BIAS = 30.0
# Starting weights scatter by this share of their spread, so that neurons differ but stay near the mean.
_START_SCATTER = 0.3


@dataclass(frozen=True)
class Prior:
    """A normal distribution for each weight of a network."""

    mean: Floats  # (weights,)
    spread: Floats  # (weights,); the same for all neurons of a layer

    @classmethod
    def plain(cls, architecture: Architecture) -> "Prior":
        """Makes the prior of plain weight decay, as in MATLAB's trainbr."""
        return cls(np.zeros(architecture.weight_count), np.ones(architecture.weight_count))

    @classmethod
    def smooth(cls, architecture: Architecture) -> "Prior":
        """Makes a prior whose neurons stay close to the bend of their sigmoid; for data in [-1, 1].

        Plain decay draws neurons to the sigmoid's middle, where they are odd functions, so a peak costs more than a
        wiggle. On the bend a network is a quadratic to first order, and departs from one as far as the data insist.
        """
        prior = cls.plain(architecture)
        means = architecture.layers(prior.mean[None])
        spreads = architecture.layers(prior.spread[None])
        for index, activation in enumerate(architecture.activations[:-1]):
            stretch = WIDTH[activation]
            if activation != "purelin":
                means[index][..., 0] = stretch * _BEND
            if index == 0:
                spreads[index][..., 0] = stretch * _HIDDEN_BIAS
                spreads[index][..., 1:] = stretch * _FROM_INPUT
            else:
                spreads[index][:] = stretch * _FROM_NEURON
        last_hidden_size = architecture.sizes[-2]
        spreads[-1][..., 0] = _OUTPUT_BIAS
        spreads[-1][..., -last_hidden_size:] = _TO_OUTPUT
        return prior

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """Draws starting weights near the mean: (count, weights)."""
        scatter = _START_SCATTER * np.minimum(self.spread, 1)
        return self.mean + scatter * rng.normal(size=(count, len(self.mean)))
