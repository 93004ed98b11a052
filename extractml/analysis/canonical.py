"""The shape of a second-order surface, ŷ = c + bᵀz + zᵀBz in coded units, and the steepest way up and down it."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from extractml.arrays import Columns, Floats, Ints
from extractml.config.models.polynomial import Term
from extractml.experiment.data import Factor, scales_of
from extractml.experiment.factor_scale import settings_from_scales
from extractml.models.model import Model
from extractml.models.polynomial.regression import Regression, Solution

# A direction with less than this share of the strongest curvature is a ridge.
_FLAT = 0.03
# Curvature below this share of the largest response is rounding.
_ROUNDING = 1e-10
# The coded distances from the centre at which the steepest path is listed: 0 to 2.
_DISTANCES = np.arange(9) / 4
# Bisection on a logarithm spans this much to either side, and these steps narrow it to about 1e-12.
_LOG_REACH = 40
_BISECTIONS = 45


@dataclass(frozen=True)
class Shape:
    """The canonical analysis of a fitted surface.

    Categorical factors are at their average level, and covariates at their mean, and numeric factors that the model
    lacks at their centre.
    """

    regression: Regression
    model: Model
    factors: tuple[Factor, ...]  # as the study has them; the regression has them on their scales
    active: Ints  # the numeric factors that the model has
    slope: Floats  # b
    curvature: Floats  # B

    @classmethod
    def of(
        cls, regression: Regression, solution: Solution, model: Model, factors: tuple[Factor, ...]
    ) -> "Shape | None":
        """Reads b and B from a fit. None for a blend, above the second order, or with no numeric term."""
        held = _coded_means(regression)
        coefficients: dict[Term, float] = defaultdict(float)
        for term in solution.terms:
            varied = tuple(index for index in term if not factors[index].covariate)
            if varied and not any(regression.widths[index] for index in term):
                multiplier = math.prod(held[index] for index in term if factors[index].covariate)
                coefficients[varied] += multiplier * solution.coefficients[solution.spans[term].start]
        if regression.blend or not coefficients or max(map(len, coefficients)) > 2:
            return None
        linear = np.zeros(len(factors))
        second_order = np.zeros((len(factors), len(factors)))
        for term, coefficient in coefficients.items():
            if len(term) == 1:
                linear[term] = coefficient
            else:
                second_order[term] = coefficient
        active = np.unique(np.concatenate(list(coefficients)))
        sign = -1 if model.transform.power < 0 else 1  # such a transform turns the response upside down
        slope = sign * linear[active]
        curvature = sign * (second_order + second_order.T)[np.ix_(active, active)] / 2
        return cls(regression, model, factors, active, slope, curvature)

    @property
    def kind(self) -> str:
        """`plane`, `saddle`, `ridge`, `maximum` or `minimum`, by the eigenvalues of B."""
        eigenvalues = np.linalg.eigvalsh(self.curvature)  # in ascending order
        strongest = np.abs(eigenvalues).max()
        if strongest <= self._noise:
            return "plane"
        flat = _FLAT * strongest
        if eigenvalues[0] < -flat and eigenvalues[-1] > flat:
            return "saddle"
        if np.abs(eigenvalues).min() <= flat:
            return "ridge"
        if eigenvalues[-1] < 0:
            return "maximum"
        return "minimum"

    def stationary(self) -> Floats:
        """The coded stationary point, z = −B⁻¹b / 2; NaN where the surface has no single such point."""
        if np.abs(np.linalg.eigvalsh(self.curvature)).min() <= self._noise:
            return np.full(len(self.active), np.nan)
        return np.linalg.solve(self.curvature, -self.slope / 2)

    def inside(self) -> bool:
        """Whether the stationary point lies within the range of each factor."""
        x = self.regression.data.x[:, self.active]
        point = self._on_scales(self.stationary()[None])[0, self.active]
        return bool(((x.min(axis=0) <= point) & (point <= x.max(axis=0))).all())

    def tables(self, with_stationary_point: bool) -> dict[str, Columns]:
        """The steepest paths and, if it is wanted and the surface is no plane, the stationary point and eigenvalues."""
        tables = {"steepest_path": self._path_table()}
        if with_stationary_point and self.kind != "plane":
            tables["stationary_point"] = self._stationary_table()
            tables["eigenvalues"] = self._eigenvalue_table()
        return tables

    @property
    def _noise(self) -> float:
        return _ROUNDING * float(np.abs(self.regression.y).max())

    @property
    def _names(self) -> list[str]:
        return [self.factors[index].name for index in self.active]

    def _settings(self, coded: Floats) -> Floats:
        """Turns coded points of the active factors into whole settings in actual units."""
        return settings_from_scales(scales_of(self.factors), self._on_scales(coded))

    def _on_scales(self, coded: Floats) -> Floats:
        """Turns coded points of the active factors into whole settings, with each factor on its scale."""
        scaling = self.regression.scaling
        centre = np.where(self.regression.widths, -1, scaling.offset)  # level −1 stands for the average level
        centre = centre + _coded_means(self.regression) * scaling.scale
        x = np.tile(centre, (len(coded), 1))
        x[:, self.active] += coded * scaling.scale[self.active]
        return x

    def _stationary_table(self) -> Columns:
        count = len(self.active)
        coded = self.stationary()
        point = self._settings(coded[None])
        return {
            "factor": self._names,
            "coded": coded,
            "actual": point[0, self.active],
            "kind": [self.kind] * count,
            "predicted": self.model.predict(point).repeat(count),
            "inside": [self.inside()] * count,
        }

    def _eigenvalue_table(self) -> Columns:
        """The canonical axes, from the highest eigenvalue down."""
        count = len(self.active)
        eigenvalues, axes = np.linalg.eigh(self.curvature)
        # An axis has no sign of its own, so its largest loading is made positive.
        largest_loadings = axes[np.abs(axes).argmax(axis=0), np.arange(count)]
        axes = axes * np.sign(largest_loadings)
        return {
            "axis": np.arange(1, count + 1).repeat(count),
            "eigenvalue": eigenvalues[::-1].repeat(count),
            "factor": self._names * count,
            "loading": axes.T[::-1].ravel(),
        }

    def _path_table(self) -> Columns:
        count = len(self.active)
        ascent = _ridge_path(self.slope, self.curvature)
        descent = _ridge_path(-self.slope, -self.curvature)
        x = self._settings(np.vstack([ascent, descent]))
        return {
            "direction": np.repeat(["ascent", "descent"], len(_DISTANCES) * count),
            "distance": np.tile(_DISTANCES, 2).repeat(count),
            "factor": self._names * len(x),
            "actual": x[:, self.active].ravel(),
            "predicted": self.model.predict(x).repeat(count),
        }


def _coded_means(regression: Regression) -> Floats:
    """Each numeric covariate's mean in coded units, and 0 for any other factor."""
    scaling = regression.scaling
    is_held = [factor.covariate and not factor.categorical for factor in regression.data.factors]
    return np.where(is_held, (regression.data.x.mean(axis=0) - scaling.offset) / scaling.scale, 0)


def _ridge_path(slope: Floats, curvature: Floats) -> Floats:
    """The highest point at each coded distance from the centre: z = (μI - B)⁻¹b / 2, with μ above every eigenvalue."""
    eigenvalues, axes = np.linalg.eigh(curvature)
    half_gradient = slope @ axes / 2  # along the canonical axes
    size = max(np.abs(half_gradient).max(), np.abs(eigenvalues).max()) or 1.0
    # With no slope at all along the highest axis, no μ would reach the far distances.
    half_gradient[-1] = np.copysign(max(abs(half_gradient[-1]), 1e-12 * size), half_gradient[-1])

    # The distance falls as μ rises, so bisect on log(μ − highest eigenvalue), for all distances at once.
    gaps = eigenvalues[-1] - eigenvalues
    low = np.full((len(_DISTANCES), 1), np.log(size) - _LOG_REACH)
    high = np.full((len(_DISTANCES), 1), np.log(size) + _LOG_REACH)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        z = half_gradient / (np.exp(middle) + gaps)
        too_far = np.square(z).sum(axis=1, keepdims=True) > _DISTANCES[:, None] ** 2
        low = np.where(too_far, middle, low)
        high = np.where(too_far, high, middle)
    return (z @ axes.T).round(12)
