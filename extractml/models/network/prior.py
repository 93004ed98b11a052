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
_HIDDEN_BIAS, _FROM_INPUT, _FROM_NEURON, _TO_OUTPUT, _OUTPUT_BIAS = 0.1, 0.3, 0.5, 5.0, 30.0


@dataclass(frozen=True)
class Prior:
    mean: Floats  # (weights,)
    spread: Floats  # (weights,); the same for all neurons of a layer

    @classmethod
    def plain(cls, architecture: Architecture) -> "Prior":
        """Weight decay, as in MATLAB's trainbr."""
        return cls(np.zeros(architecture.weight_count), np.ones(architecture.weight_count))

    @classmethod
    def smooth(cls, architecture: Architecture) -> "Prior":
        """Neurons that sit on the bend of their sigmoid and reach only a little way along it; for data in [-1, 1].

        Plain decay draws neurons to the sigmoid's middle, where they are odd functions, so a peak costs more than a
        wiggle. On the bend a network is a quadratic to first order, and departs from one as far as the data insist.
        """
        prior = cls.plain(architecture)
        means, spreads = architecture.layers(prior.mean[None]), architecture.layers(prior.spread[None])
        for index, activation in enumerate(architecture.activations[:-1]):
            stretch = WIDTH[activation]
            means[index][..., 0] = 0 if activation == "purelin" else stretch * _BEND
            spreads[index][:] = stretch * (_FROM_NEURON if index else _FROM_INPUT)
            spreads[index][..., 0] = stretch * (_FROM_NEURON if index else _HIDDEN_BIAS)
        spreads[-1][..., 0] = _OUTPUT_BIAS
        spreads[-1][..., -architecture.sizes[-2] :] = _TO_OUTPUT
        return prior

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        """(count, weights): starts near the mean."""
        return self.mean + 0.3 * np.minimum(self.spread, 1) * rng.normal(size=(count, len(self.mean)))
