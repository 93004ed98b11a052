"""The shape of a second-order surface, ŷ = c + bᵀz + zᵀBz in coded units, and the steepest way up and down it."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Columns, Floats, Ints
from extractml.models.model import Model
from extractml.models.polynomial.regression import Regression, Solution

# A direction with less than this share of the strongest curvature is a ridge.
_FLAT = 0.03
_DISTANCES = np.arange(9) / 4


@dataclass(frozen=True)
class Shape:
    """Categorical factors are at their average level, and numeric ones that the model lacks at their centre."""

    regression: Regression
    model: Model
    active: Ints
    slope: Floats
    curvature: Floats

    @classmethod
    def of(cls, regression: Regression, solution: Solution, model: Model) -> "Shape | None":
        terms = [term for term in solution.terms if term and not any(regression.widths[index] for index in term)]
        if regression.blend or not terms or max(map(len, terms)) > 2:
            return None
        count = len(regression.widths)
        slope, curvature = np.zeros(count), np.zeros((count, count))
        for term in terms:
            (slope if len(term) == 1 else curvature)[term] = solution.coefficients[solution.spans[term].start]
        active = np.unique(np.concatenate(terms))
        sign = -1 if model.transform.power < 0 else 1  # such a transform turns the response upside down
        return cls(
            regression,
            model,
            active,
            sign * slope[active],
            sign * (curvature + curvature.T)[np.ix_(active, active)] / 2,
        )

    @property
    def _noise(self) -> float:
        return 1e-10 * float(np.abs(self.regression.y).max())

    @property
    def kind(self) -> str:
        values = np.linalg.eigvalsh(self.curvature)
        if np.abs(values).max() <= self._noise:
            return "plane"
        flat = _FLAT * np.abs(values).max()
        if values[0] < -flat and values[-1] > flat:
            return "saddle"
        return "ridge" if np.abs(values).min() <= flat else "maximum" if values[-1] < 0 else "minimum"

    def stationary(self) -> Floats:
        """Coded; NaN where the surface has no single such point."""
        if np.abs(np.linalg.eigvalsh(self.curvature)).min() <= self._noise:
            return np.full(len(self.active), np.nan)
        return np.linalg.solve(self.curvature, -self.slope / 2)

    def inside(self) -> bool:
        x, (point,) = self.regression.data.x[:, self.active], self._settings(self.stationary()[None])[:, self.active]
        return bool(((x.min(axis=0) <= point) & (point <= x.max(axis=0))).all())

    def tables(self) -> dict[str, Columns]:
        tables = {"steepest_path": self._paths()}
        if self.kind != "plane":
            values, vectors = np.linalg.eigh(self.curvature)
            vectors = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))])
            coded, count = self.stationary(), len(values)
            point = self._settings(coded[None])
            tables["stationary_point"] = {
                "factor": self._names,
                "coded": coded,
                "actual": point[0, self.active],
                "kind": [self.kind] * count,
                "predicted": self.model.predict(point).repeat(count),
                "inside": [self.inside()] * count,
            }
            tables["eigenvalues"] = {
                "axis": np.arange(1, count + 1).repeat(count),
                "eigenvalue": values[::-1].repeat(count),
                "factor": self._names * count,
                "loading": vectors.T[::-1].ravel(),
            }
        return tables

    @property
    def _names(self) -> list[str]:
        return [self.regression.data.factors[index].name for index in self.active]

    def _settings(self, coded: Floats) -> Floats:
        scaling = self.regression.scaling
        x = np.tile(np.where(self.regression.widths, -1, scaling.offset), (len(coded), 1))
        x[:, self.active] += coded * scaling.scale[self.active]
        return x

    def _paths(self) -> Columns:
        x = self._settings(np.vstack([_ridge(sign * self.slope, sign * self.curvature) for sign in (1, -1)]))
        count = len(self.active)
        return {
            "direction": np.repeat(["ascent", "descent"], len(_DISTANCES) * count),
            "distance": np.tile(_DISTANCES, 2).repeat(count),
            "factor": self._names * len(x),
            "actual": x[:, self.active].ravel(),
            "predicted": self.model.predict(x).repeat(count),
        }


def _ridge(slope: Floats, curvature: Floats) -> Floats:
    """The highest point at each coded distance from the centre: z = (μI - B)⁻¹b / 2, with μ above every eigenvalue."""
    values, vectors = np.linalg.eigh(curvature)
    pull = slope @ vectors / 2
    size = max(np.abs(pull).max(), np.abs(values).max()) or 1.0
    pull[-1] = np.copysign(max(abs(pull[-1]), 1e-12 * size), pull[-1])  # or no μ would reach the far distances
    low, high = np.full((2, len(_DISTANCES), 1), np.log(size)) + np.array([-40, 40])[:, None, None]
    for _ in range(45):
        middle = (low + high) / 2
        z = pull / (np.exp(middle) + (values[-1] - values))
        far = np.square(z).sum(axis=1, keepdims=True) > _DISTANCES[:, None] ** 2
        low, high = np.where(far, middle, low), np.where(far, high, middle)
    return (z @ vectors.T).round(12)
