"""The usual analysis of screening designs and orthogonal arrays: ranked effects, and level means with ranges."""

import numpy as np

from extractml.analysis.screening_designs import ScreeningTerm, recognise_design
from extractml.arrays import Columns, Floats, Ints, columns_of
from extractml.errors import listing
from extractml.experiment.data import Data
from extractml.stats.least_squares import partial_sum_of_squares, solve_normal_equations

# The smallest screening design has four rows, and a table of thousands is no screening design.
_FEWEST_ROWS = 4
_MOST_ROWS = 2000
# With fewer residual degrees of freedom, Lenth's method estimates the error instead.
_FEWEST_RESIDUAL_DF = 2
# An error variance below this share of the total sum of squares is the rounding of an exact fit.
_NEGLIGIBLE_VARIANCE = 1e-20


def screening_tables(data: Data) -> dict[str, Columns]:
    """Analyses a two-level design, a definitive screening design or an orthogonal array.

    Returns:
        The tables `effects` and `level_means`, or none if the rows are no such design.
    """
    if len(data.factors) < 2 or not _FEWEST_ROWS <= len(data.y) <= _MOST_ROWS or np.ptp(data.y) == 0:
        return {}
    design = recognise_design(data)
    if design is None:
        return {}
    return {"effects": _effects(data, design.terms), "level_means": _level_means(design.planned)}


def pseudo_standard_error(contrasts: Floats) -> float:
    """Lenth's estimate of the noise from the small contrasts, for a design with no row to spare.

    PSE = 1.5·median(|c| where |c| ≤ 2.5·s₀), with s₀ = 1.5·median|c|.
    """
    sizes = np.abs(contrasts)
    small = sizes[sizes <= 2.5 * 1.5 * np.median(sizes)]
    return float(1.5 * np.median(small))


def _effects(data: Data, candidates: list[ScreeningTerm]) -> Columns:
    """Estimates and tests each effect, and lists the largest first."""
    from scipy.special import fdtrc  # slow to import, and most tables are no screening design

    matrix, terms, term_columns = _model_matrix(data, candidates)
    y = data.y - data.y.mean()
    total_ss = y @ y
    coefficients, inverse = solve_normal_equations(matrix, y)

    effects = np.empty(len(terms))
    ss = np.empty(len(terms))
    for index, (term, columns) in enumerate(zip(terms, term_columns, strict=True)):
        effects[index] = 2 * coefficients[columns[0]] if term.effect is None else term.effect
        ss[index] = partial_sum_of_squares(coefficients[columns], inverse[np.ix_(columns, columns)])
    df = np.array([len(columns) for columns in term_columns])

    error_df: float = len(y) - matrix.shape[1]
    if error_df >= _FEWEST_RESIDUAL_DF:
        error_source = "residual"
        variance = ((y - matrix @ coefficients) ** 2).sum() / error_df
    else:
        error_source = "Lenth"
        block_count = len(np.unique(data.blocks))
        contrasts = (coefficients / np.sqrt(np.diag(inverse)))[block_count:]
        variance = pseudo_standard_error(contrasts) ** 2
        error_df = len(contrasts) / 3
    if variance <= _NEGLIGIBLE_VARIANCE * total_ss:
        variance = np.nan
    f = ss / df / variance

    order = np.argsort(-np.abs(effects).round(12), kind="stable")  # equal effects keep the design's order
    return {
        "term": [terms[index].name for index in order],
        "rank": np.arange(1, len(terms) + 1),
        "effect": effects[order],
        "ss": ss[order],
        "df": df[order],
        "contribution_pct": 100 * ss[order] / total_ss,
        "f": f[order],
        "p": fdtrc(df, error_df, f)[order],
        "error": [error_source] * len(terms),
        "aliases": [listing(terms[index].aliases) for index in order],
    }


def _model_matrix(data: Data, candidates: list[ScreeningTerm]) -> tuple[Floats, list[ScreeningTerm], list[Ints]]:
    """Builds a column for each block, and adds the terms that the blocks have not used up.

    Returns:
        The matrix, the terms in it, and the positions of each term's columns.
    """
    matrix = (data.blocks[:, None] == np.unique(data.blocks)).astype(float)
    terms = []
    term_columns = []
    for term in candidates:
        wider = np.column_stack([matrix, term.columns])
        if np.linalg.matrix_rank(wider) == wider.shape[1]:
            terms.append(term)
            term_columns.append(np.arange(matrix.shape[1], wider.shape[1]))
            matrix = wider
    return matrix, terms, term_columns


def _level_means(data: Data) -> Columns:
    """Range analysis: the sums (K) and means (k) at each level, and each factor's range of means (R)."""
    rows = []
    for factor, column in zip(data.factors, data.x.T, strict=True):
        values, levels, counts = np.unique(column, return_inverse=True, return_counts=True)
        sums = np.bincount(levels, data.y)
        means = sums / counts
        for level, value in enumerate(values):
            label = factor.levels[int(value)] if factor.categorical else f"{value:g}"
            rows.append(
                {
                    "factor": factor.name,
                    "level": label,
                    "n": int(counts[level]),
                    "sum": sums[level],
                    "mean": means[level],
                    "range": np.ptp(means),
                }
            )
    return columns_of(rows)
