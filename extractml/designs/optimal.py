"""D- and I-optimal designs, by exchanging runs for candidates."""

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.config.design import DesignSpec
from extractml.designs.factorial import level_values
from extractml.designs.region import FeasibleRegion
from extractml.designs.space import DesignSpace
from extractml.errors import InputError
from extractml.experiment.terms import terms_of

_MOST_COEFFICIENTS = 120
_MOST_RUNS = 300
_SPARE_RUNS = 6
_WORK = 6e7  # starts × runs × candidates × coefficients


def optimal(space: DesignSpace, spec: DesignSpec, existing: Floats, generator: np.random.Generator) -> Floats:
    """D: the most precise coefficients. I: the least variance of prediction, on average over the region."""
    region = FeasibleRegion.of(space, spec)
    terms = terms_of(spec.order, space.factors, space.blend.tolist())
    size = space.model_matrix(terms, space.low[None]).shape[1]
    if size > _MOST_COEFFICIENTS or (spec.runs or 0) > _MOST_RUNS:
        raise InputError(
            f"design: an optimal design has at most {_MOST_COEFFICIENTS} coefficients (this model has {size}) and "
            f"{_MOST_RUNS} runs. Lower `order` or `runs`, or screen the factors first."
        )
    candidates = region.candidates(level_values(space, spec, _usual_levels(region, spec)), generator)
    middle = candidates.mean(axis=0) if region.constrained else (space.low + space.high) / 2
    centres = np.tile(middle, (spec.centre_points or 0, 1))
    for column in space.categorical:
        centres[:, column] = np.arange(len(centres)) % len(space.factors[column].levels)
    centres = region.settle(centres, middle) if len(centres) else centres

    # In an orthonormal basis the updates stay accurate, and an equality's redundant terms drop out.
    _, singular, directions = np.linalg.svd(space.model_matrix(terms, candidates), full_matrices=False)
    kept = singular > (1e-3 if region.equalities.sum() > bool(space.blend.size) else 1e-7) * singular[0]
    if kept.sum() < size and not any(rule.equals is not None for rule in spec.constraints):
        raise InputError(
            f"design.order: the allowed settings are too few for a {spec.order} model. "
            "Lower the order, or allow more `levels`, finer steps or a wider region."
        )
    basis = directions[kept].T / singular[kept] * np.sqrt(len(candidates))
    rows, fixed = (space.model_matrix(terms, x) @ basis for x in (candidates, np.vstack([existing, centres])))
    needed = len(basis.T) - (np.linalg.matrix_rank(fixed) if len(fixed) else 0)
    count = spec.runs - len(centres) if spec.runs else needed + _SPARE_RUNS
    if count < max(needed, 1):
        raise InputError(
            f"design.runs: a {spec.order} model needs at least {max(needed, 1) + len(centres)} runs here. "
            "Raise it, or lower `order`."
        )
    moments = None
    if spec.type == "i-optimal":
        spread = space.model_matrix(terms, region.sample(middle, 4000, generator)) @ basis
        moments = spread.T @ spread / len(spread)
    starts = int(np.clip(_WORK / (count * rows.size), 3, 40))
    _, chosen = min((_exchange(rows, fixed, count, moments, generator) for _ in range(starts)), key=lambda one: one[0])
    x = candidates[chosen]
    return np.vstack([x[np.lexsort(x.T)], centres])


def _usual_levels(region: FeasibleRegion, spec: DesignSpec) -> int:
    """Few, so that the sheet is easy to carry out; more where constraints cut the grid."""
    count = len(region.space.numeric)
    if region.constrained and count <= 6:
        return 7 if region.space.blend.size and count <= 5 else 5
    return 5 if spec.order == "cubic" else 3 if spec.order == "quadratic" or region.constrained else 2


def _exchange(
    rows: Floats, fixed: Floats, count: int, moments: Floats | None, generator: np.random.Generator
) -> tuple[float, Ints]:
    """Modified Fedorov: each run in turn gives way to the best candidate. Gives the loss and the runs."""
    chosen = generator.integers(len(rows), size=count)
    prior = fixed.T @ fixed + 1e-5 * np.eye(rows.shape[1])  # lets a singular start be improved
    for _ in range(30):
        before = chosen.copy()
        inverse = np.linalg.inv(prior + rows[chosen].T @ rows[chosen])
        variance = ((rows @ inverse) * rows).sum(axis=1)  # f' M⁻¹ f
        reach = np.zeros(len(rows))  # f' M⁻¹ W M⁻¹ f
        if moments is not None:
            reach = ((rows @ (inverse @ moments @ inverse)) * rows).sum(axis=1)
        for run, old in enumerate(chosen):
            pulled = inverse @ rows[old]
            shared = rows @ pulled
            ratio = (1 + variance) * (1 - variance[old]) + shared**2  # of the determinants
            gain = ratio - 1
            if moments is not None:
                crossed = rows @ (inverse @ (moments @ pulled))
                drop = (1 - variance[old]) * reach + 2 * shared * crossed - (1 + variance) * reach[old]
                gain = np.where(ratio > 1e-4, drop / np.maximum(ratio, 1e-4), -1)
            new = int(gain.argmax())
            if gain[new] < 1e-6:
                continue
            chosen[run] = new
            for index, sign in ((new, 1), (old, -1)):  # two rank-one updates
                pulled = inverse @ rows[index]
                shared, scale = rows @ pulled, sign / (1 + sign * (rows[index] @ pulled))
                if moments is not None:
                    weighted = moments @ pulled
                    reach += scale * shared * (scale * shared * (pulled @ weighted) - 2 * (rows @ (inverse @ weighted)))
                variance -= scale * shared**2
                inverse -= scale * np.outer(pulled, pulled)
        if (chosen == before).all():
            break
    information = prior + rows[chosen].T @ rows[chosen]
    if moments is None:
        return -float(np.linalg.slogdet(information)[1]), chosen
    return float(np.trace(np.linalg.solve(information, moments))), chosen
