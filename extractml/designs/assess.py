"""What a plan can estimate: its degrees of freedom, and the effects that it cannot tell apart."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.designs.plan import DesignPlan
from extractml.experiment.data import settings_of
from extractml.experiment.terms import term_name

NEGLIGIBLE_CORRELATION = 0.01  # rounding the settings of an orthogonal design leaves less
_TOLERANCE = 1e-6  # settings are rounded, so columns that should be dependent differ in their last digits


@dataclass(frozen=True)
class Assessment:
    """What a plan and the rows that it adds to can estimate together."""

    freedom: dict[str, int]  # blocks, model, lack of fit, pure error, total
    coefficients: int  # of the intended model
    inestimable: int  # how many of them the runs cannot give
    chains: list[list[str]]  # effects that cannot be told apart, the simplest first
    overlap: float  # the largest correlation, short of 1, of a main effect with an interaction
    orthogonal_blocks: bool


def assess(plan: DesignPlan, levels_as_categories: bool) -> Assessment:
    """Counts degrees of freedom and finds aliases. With `levels_as_categories`, every level spends a degree."""
    space = plan.space
    x = plan.all_rows
    blocks = plan.all_blocks
    model = space.model_matrix(space.terms(plan.order), x)
    coefficients = model.shape[1]
    indicators = _indicators(blocks)
    block_df = indicators.shape[1] - 1
    inestimable = coefficients + block_df - _rank(np.column_stack([indicators, model]))
    if levels_as_categories:
        model = np.column_stack([_indicators(column) for column in x.T])
    model_df = _rank(np.column_stack([indicators, model])) - block_df - 1
    settings_in_blocks = int(settings_of(np.column_stack([x, blocks])).max()) + 1
    pure_df = len(x) - settings_in_blocks
    freedom = {
        "blocks": block_df,
        "model": model_df,
        "lack of fit": len(x) - 1 - block_df - model_df - pure_df,
        "pure error": pure_df,
        "total": len(x) - 1,
    }
    block_correlation = np.abs(_standardized(indicators).T @ _standardized(model)).max()
    chains, overlap = _aliases(plan, x, indicators)
    return Assessment(
        freedom, coefficients, inestimable, chains, overlap, bool(block_correlation < NEGLIGIBLE_CORRELATION)
    )


def _indicators(values: Floats | Ints) -> Floats:
    """Makes a column of 0 and 1 for each distinct value."""
    return (values[:, None] == np.unique(values)).astype(float)


def _rank(matrix: Floats) -> int:
    return int(np.linalg.matrix_rank(matrix, rtol=_TOLERANCE))


def _standardized(columns: Floats) -> Floats:
    """Centres and scales the columns, so that their products are correlations."""
    centred = columns - columns.mean(axis=0)
    return centred / np.maximum(np.linalg.norm(centred, axis=0), _TOLERANCE)


def _aliases(plan: DesignPlan, x: Floats, indicators: Floats) -> tuple[list[list[str]], float]:
    """Gives an assessment's `chains` and `overlap`, among the model's terms and all two-factor interactions."""
    space = plan.space
    terms = space.terms("interactions" if plan.order == "linear" else plan.order)
    # A term of several columns is never wholly the same as another.
    terms = [term for term in terms if term and all(len(space.factors[index].levels) <= 2 for index in term)]
    if not terms:
        return [], 0.0
    names = np.array([term_name(term, [factor.name for factor in space.factors]) for term in terms])
    columns = _standardized(space.model_matrix(terms, x))
    correlation = np.abs(columns.T @ columns)
    # Two components of a mixture mirror each other, yet both are estimated, as its model has no intercept.
    same = (correlation > 1 - _TOLERANCE) & (len(space.blend) != 2)
    chains = []
    for index, aliased in enumerate(same):
        if aliased.sum() > 1 and aliased.argmax() == index:  # each chain once, from its first term
            chains.append(names[aliased].tolist())
    block_basis, _ = np.linalg.qr(indicators)
    explained = ((block_basis.T @ columns) ** 2).sum(axis=0)
    chains += [["blocks", name] for name in names[explained > 1 - _TOLERANCE].tolist()]
    main = np.array([len(term) == 1 for term in terms])
    partial = np.where(same, 0, correlation)[np.ix_(main, ~main)]
    return chains, float(partial.max(initial=0))
