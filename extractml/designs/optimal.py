"""D- and I-optimal designs, whose rows are chosen for a model."""

import numpy as np

from extractml.arrays import Floats
from extractml.config.design import DesignSpec
from extractml.designs.bridge import bridging_row
from extractml.designs.exchange import exchange
from extractml.designs.layout import DesignLayout, DesignRequest
from extractml.designs.region import FeasibleRegion
from extractml.designs.space import level_values
from extractml.errors import InputError
from extractml.stages import counted

_MOST_COEFFICIENTS = 120
_MOST_RUNS = 300
_SPARE_ROWS = 6  # beyond the coefficients, to estimate the error
_REGION_POINTS = 4000  # over which the variance of prediction is averaged
_WORK = 6e7  # starts × rows × candidates × coefficients, which keeps a large design quick
_FEWEST_STARTS = 3
_AMPLE_ROWS = 2  # for each coefficient: with so many, all starts end within about 1% of each other
_MOST_STARTS = 40
# Singular values below this share of the largest count as 0. Rounded settings meet a user's equality only roughly.
_RANK_TOLERANCE = 1e-7
_RANK_TOLERANCE_WITH_EQUALITY = 1e-3


def d_optimal(request: DesignRequest) -> DesignLayout:
    """Chooses the rows that give the most precise coefficients."""
    return _optimal(request, for_prediction=False)


def i_optimal(request: DesignRequest) -> DesignLayout:
    """Chooses the rows that give the least variance of prediction, on average over the region."""
    return _optimal(request, for_prediction=True)


def _optimal(request: DesignRequest, for_prediction: bool) -> DesignLayout:
    """Takes the best of several exchanges from random starts."""
    space = request.space
    spec = request.spec
    generator = request.generator
    region = FeasibleRegion.of(space, spec)
    terms = space.terms(spec.order)
    _check_size(spec, coefficients=space.model_matrix(terms, space.low[None]).shape[1])
    candidates = region.candidates(level_values(space, spec, _usual_levels(region, spec)), generator)
    middle = candidates.mean(axis=0) if region.constrained else space.exact(np.zeros((1, len(space.factors))))[0]
    centres = _centre_points(region, middle, spec.centre_points or 0)
    if not (centres[:, None] == request.existing).all(axis=2).any():
        centres = np.vstack([centres, bridging_row(request)])

    model = space.model_matrix(terms, candidates)
    basis = _orthonormal_basis(model, region, spec)
    candidate_rows = model @ basis
    fixed_rows = space.model_matrix(terms, np.vstack([request.existing, centres])) @ basis
    if len(request.existing) and len(centres):
        # The new rows may all be shifted, which takes one more coefficient.
        is_new = np.arange(len(fixed_rows)) >= len(request.existing)
        fixed_rows = np.column_stack([fixed_rows, is_new])
        candidate_rows = np.column_stack([candidate_rows, np.ones(len(candidates))])
    count = _rows_to_choose(spec, fixed_rows, len(centres))
    moments = None
    if for_prediction:
        spread = space.model_matrix(terms, region.sample(middle, _REGION_POINTS, generator)) @ basis
        moments = np.pad(spread.T @ spread / len(spread), (0, fixed_rows.shape[1] - spread.shape[1]))

    fewest_starts = _FEWEST_STARTS
    if count >= _AMPLE_ROWS * candidate_rows.shape[1]:
        fewest_starts = 1
    starts = int(np.clip(_WORK / (count * candidate_rows.size), fewest_starts, _MOST_STARTS))
    designs = [
        exchange(candidate_rows, fixed_rows, count, moments, generator)
        for _ in counted("Choosing the runs", range(starts))
    ]
    _, chosen = min(designs, key=lambda design: design[0])
    x = candidates[chosen]
    return DesignLayout(np.vstack([x[np.lexsort(x.T)], centres]), spec.order)


def _check_size(spec: DesignSpec, coefficients: int) -> None:
    if coefficients > _MOST_COEFFICIENTS or (spec.runs or 0) > _MOST_RUNS:
        raise InputError(
            f"design: an optimal design has at most {_MOST_COEFFICIENTS} coefficients (this model has {coefficients}) "
            f"and {_MOST_RUNS} runs. Lower `order` or `runs`, or screen the factors first.",
            key="design",
        )


def _usual_levels(region: FeasibleRegion, spec: DesignSpec) -> int:
    """Chooses few levels, so that the sheet is easy to carry out; more where constraints cut the grid."""
    count = len(region.space.numeric)
    if region.space.blend.size and count <= 5:
        return 7
    if (region.constrained and count <= 6) or spec.order == "cubic":
        return 5
    if region.constrained or spec.order == "quadratic":
        return 3
    return 2


def _centre_points(region: FeasibleRegion, middle: Floats, count: int) -> Floats:
    """Repeats the middle of the region, with the levels of categorical factors in turn."""
    centres = np.tile(middle, (count, 1))
    if not count:
        return centres
    for column in region.space.categorical:
        centres[:, column] = np.arange(count) % len(region.space.factors[column].levels)
    return region.settle(centres, middle)


def _orthonormal_basis(model: Floats, region: FeasibleRegion, spec: DesignSpec) -> Floats:
    """Finds a basis for the model in which updates stay accurate, and an equality's redundant terms drop out."""
    has_equality = region.equalities.sum() > bool(region.space.blend.size)  # besides a mixture's total
    tolerance = _RANK_TOLERANCE_WITH_EQUALITY if has_equality else _RANK_TOLERANCE
    _, singular, directions = np.linalg.svd(model, full_matrices=False)
    kept = singular > tolerance * singular[0]
    if kept.sum() < model.shape[1] and all(rule.equals is None for rule in spec.constraints):
        raise InputError(
            f"design.order: the allowed settings are too few for a {spec.order} model. "
            "Lower the order, or allow more `levels`, finer steps or a wider region.",
            key="design.order",
        )
    return directions[kept].T / singular[kept] * np.sqrt(len(model))


def _rows_to_choose(spec: DesignSpec, fixed_rows: Floats, centres: int) -> int:
    """Counts the rows to add to the fixed ones, and refuses too few for the model."""
    needed = fixed_rows.shape[1]
    if len(fixed_rows):
        needed -= np.linalg.matrix_rank(fixed_rows)
    if not spec.runs:
        return needed + _SPARE_ROWS
    fewest = max(needed, 1) + centres
    if spec.runs < fewest:
        raise InputError(
            f"design.runs: a {spec.order} model needs at least {fewest} runs here. Raise it, or lower `order`.",
            key="design.runs",
        )
    return spec.runs - centres
