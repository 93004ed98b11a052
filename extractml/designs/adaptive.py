"""The first rows of an adaptive study: just enough to show which way each factor points."""

import math

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.config.models.polynomial import Term
from extractml.designs.exchange import exchange
from extractml.designs.layout import DesignLayout, DesignRequest
from extractml.designs.region import FeasibleRegion
from extractml.designs.space import DesignSpace, level_values
from extractml.errors import InputError

_MOST_SLOPES = 20  # with more, a Gaussian process learns too slowly to guide the runs
_MOST_COEFFICIENTS = 80  # of the quadratic; beyond, the first rows are chosen for a plane
_REACH = 2 / 3  # of the two levels, in coded units
_LEVELS = 7  # where constraints cut the region, or the factors are a mixture
_MOST_CANDIDATES = 800
_REGION_POINTS = 500
_STARTS = 6
_DEALS = 200  # of the rows into batches
# The sizes that are expected before any run, in coded units, where a typical factor's slope is 1.
_NOISE = 0.25
_SECOND_ORDER = 0.5
_FREE = 100.0  # the intercept, or a blend's component: anything


def first_runs(request: DesignRequest) -> DesignLayout:
    """Chooses the rows after which a quadratic of ordinary size is best known over the region (Bayesian I-optimal).

    They are too few to estimate it, so the sizes that its terms usually have take the place of the missing rows.
    """
    space = request.space
    spec = request.spec
    generator = request.generator
    count = _row_count(request)
    region = FeasibleRegion.of(space, spec)
    levels = level_values(space, spec, _LEVELS)
    if not region.constrained:
        levels = _two_levels(region, levels)
    candidates = region.candidates(levels, generator)
    middle = candidates.mean(axis=0)
    candidates = generator.permutation(candidates)[:_MOST_CANDIDATES]

    terms = space.terms("quadratic")
    if space.model_matrix(terms, candidates[:1]).shape[1] > _MOST_COEFFICIENTS:
        terms = space.terms("linear")
    sizes = [np.full(space.model_matrix([term], candidates[:1]).shape[1], _usual_size(space, term)) for term in terms]
    prior_rows = np.diag(_NOISE / np.concatenate(sizes))
    spread = space.model_matrix(terms, region.sample(middle, _REGION_POINTS, generator))
    moments = spread.T @ spread / len(spread)

    model = space.model_matrix(terms, candidates)
    designs = [exchange(model, prior_rows, count, moments, generator) for _ in range(_STARTS)]
    # A level that no row has could never be suggested, and a factor that does not vary cannot be fitted.
    _, chosen = min(designs, key=lambda design: (_untried(space, candidates[design[1]]), design[0]))
    x = candidates[chosen]
    return DesignLayout(x, "linear", _batches(space, x, spec.batch, generator))


def _row_count(request: DesignRequest) -> int:
    """Whole batches that hold a row for each slope and one more, if the budget leaves room for another row."""
    spec = request.spec
    assert spec.runs is not None
    slopes = sum(max(len(factor.levels) - 1, 1) for factor in request.space.factors)
    if slopes > _MOST_SLOPES:
        raise InputError(
            f"factors: an adaptive design takes up to {_MOST_SLOPES} factors, where each level after a factor's "
            f"second counts as one more, and there are {slopes}. Screen them first.",
            key="factors",
        )
    fewest = max(slopes + 1, 3)
    if spec.runs <= fewest:
        raise InputError(
            f"design.runs: the first {fewest} runs only show which way each factor points, so an adaptive study "
            f"needs more than that, and does well with {4 * fewest}. Raise it, or drop a factor.",
            key="design.runs",
        )
    whole_batches = math.ceil(fewest / spec.batch) * spec.batch
    if whole_batches < spec.runs:
        return whole_batches
    return fewest


def _two_levels(region: FeasibleRegion, levels: list[Floats]) -> list[Floats]:
    """Narrows each numeric factor's levels to two, a little inside its range, where its steps allow.

    On two levels no curvature can pass for a slope. The ends themselves are often far poorer than any optimum.
    """
    space = region.space
    inner = space.snap(space.exact(np.outer([-_REACH, _REACH], np.ones(len(levels)))))
    narrowed = list(levels)
    for column in space.numeric:
        low, high = inner[:, column]
        if space.low[column] <= low < high <= space.high[column]:
            narrowed[column] = inner[:, column]
    return narrowed


def _usual_size(space: DesignSpace, term: Term) -> float:
    in_blend = sum(column in space.blend for column in term)
    if not term or (len(term) == 1 and in_blend):
        return _FREE
    if len(term) == 1:
        return 1.0
    # A product of two proportions reaches only a quarter.
    return _SECOND_ORDER * 4**in_blend


def _untried(space: DesignSpace, x: Floats) -> int:
    """Counts the levels that the rows lack. A numeric factor needs two."""
    needed = [max(len(factor.levels), 2) for factor in space.factors]
    return sum(max(count - len(np.unique(values)), 0) for count, values in zip(needed, x.T, strict=True))


def _batches(space: DesignSpace, x: Floats, size: int, generator: np.random.Generator) -> Ints:
    """Deals the rows into batches in which every factor averages about the same."""
    columns = space.model_matrix(space.terms("linear"), x)
    columns -= columns.mean(axis=0)
    in_order = np.arange(len(x)) // size
    deals = generator.permuted(np.tile(in_order, (_DEALS, 1)), axis=1)
    members = deals[:, None] == np.unique(in_order)[:, None]  # (deals, batches, rows)
    return deals[np.square(members @ columns).sum(axis=(1, 2)).argmin()]
