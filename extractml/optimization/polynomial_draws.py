"""Random surfaces from a polynomial, by the uncertainty of its coefficients."""

from dataclasses import dataclass, replace

import numpy as np

from extractml.arrays import Floats
from extractml.experiment.terms import term_matrix
from extractml.models.model import Model
from extractml.models.polynomial.family import Polynomial


def with_coefficient_draws(model: Model) -> Model | None:
    """Gives a polynomial model that can `sample`. None for any other, and for one with as many terms as rows."""
    if isinstance(model.predictor, Polynomial) and model.predictor.df > 0:
        return replace(model, predictor=_DrawnPolynomial(model.predictor))
    return None


@dataclass(frozen=True)
class _DrawnPolynomial:
    fit: Polynomial

    def predict(self, inputs: Floats) -> Floats:
        return self.fit.predict(inputs)

    def sample(self, inputs: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Draws (count, rows) from coefficients that follow Student's t around b, with the scale s²(X′X)⁻¹."""
        fit = self.fit
        sd = np.sqrt(fit.mse * fit.df / rng.chisquare(fit.df, (count, 1)))
        coefficients = fit.coefficients + sd * rng.standard_normal((count, fit.root.shape[1])) @ fit.root.T
        return coefficients @ term_matrix(fit.terms, inputs, fit.widths).T
