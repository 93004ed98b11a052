"""What a plan can estimate: its degrees of freedom, and the effects that it cannot tell apart."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats
from extractml.config.models.polynomial import Term
from extractml.designs.plan import DesignPlan
from extractml.experiment.data import settings_of
from extractml.experiment.terms import term_name, terms_of


@dataclass(frozen=True)
class Assessment:
    freedom: dict[str, int]  # blocks, model, lack of fit, pure error, total
    coefficients: int  # of the intended model
    inestimable: int  # how many of them the runs cannot give
    chains: list[list[str]]  # effects that cannot be told apart, the simplest first
    overlap: float  # the largest correlation, short of 1, of a main effect with an interaction
    orthogonal_blocks: bool


def assess(plan: DesignPlan, levels_as_categories: bool) -> Assessment:
    """An orthogonal array is analysed by level means, which spend a degree of freedom on every level."""
    space = plan.space
    x = np.vstack([plan.existing, plan.x])
    blocks = np.r_[np.zeros(len(plan.existing), int), plan.blocks]
    model = space.model_matrix(terms_of(plan.order, space.factors, space.blend.tolist()), x)
    coefficients = model.shape[1]
    indicators = (blocks[:, None] == np.unique(blocks)).astype(float)
    block_df = indicators.shape[1] - 1
    inestimable = coefficients + block_df - _rank(np.column_stack([indicators, model]))
    if levels_as_categories:
        model = np.column_stack([column[:, None] == np.unique(column) for column in x.T]).astype(float)
    model_df = _rank(np.column_stack([indicators, model])) - block_df - 1
    pure_df = len(x) - int(settings_of(np.column_stack([x, blocks])).max()) - 1
    freedom = {
        "blocks": block_df,
        "model": model_df,
        "lack of fit": len(x) - 1 - block_df - model_df - pure_df,
        "pure error": pure_df,
        "total": len(x) - 1,
    }
    orthogonal = np.abs(_standardized(indicators).T @ _standardized(model)).max() < 0.01
    return Assessment(freedom, coefficients, inestimable, *_aliases(plan, x, indicators), bool(orthogonal))


def _rank(matrix: Floats) -> int:
    """Settings are rounded, so columns that should be dependent differ in their last digits."""
    return int(np.linalg.matrix_rank(matrix, rtol=1e-6))


def _standardized(columns: Floats) -> Floats:
    centred = columns - columns.mean(axis=0)
    return centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-6)


def _aliases(plan: DesignPlan, x: Floats, indicators: Floats) -> tuple[list[list[str]], float]:
    """Among the model's terms and all two-factor interactions."""
    space = plan.space
    terms: list[Term] = list(
        terms_of("interactions" if plan.order == "linear" else plan.order, space.factors, space.blend.tolist())
    )
    # A term of several columns is never wholly the same as another.
    terms = [term for term in terms if term and all(len(space.factors[index].levels) <= 2 for index in term)]
    if not terms:
        return [], 0.0
    names = np.array([term_name(term, [factor.name for factor in space.factors]) for term in terms])
    columns = _standardized(space.model_matrix(terms, x))
    correlation = np.abs(columns.T @ columns)
    # Two components of a mixture mirror each other, yet both are estimated, as its model has no intercept.
    same = (correlation > 1 - 1e-6) & (len(space.blend) != 2)
    chains = [names[row].tolist() for index, row in enumerate(same) if row.sum() > 1 and row.argmax() == index]
    explained = ((np.linalg.qr(indicators)[0].T @ columns) ** 2).sum(axis=0)
    chains += [["blocks", name] for name in names[explained > 1 - 1e-6].tolist()]
    main = np.array([len(term) == 1 for term in terms])
    partial = np.where(same, 0, correlation)[np.ix_(main, ~main)]
    return chains, float(partial.max(initial=0))
