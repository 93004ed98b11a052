"""The usual analysis of screening designs and orthogonal arrays: ranked effects, and level means with ranges."""

from dataclasses import dataclass

import numpy as np
from scipy.special import fdtrc, ndtri, stdtrit

from extractml.analysis.screening_designs import CURVATURE, ScreeningDesign, ScreeningTerm
from extractml.arrays import Columns, Floats, Ints, columns_of
from extractml.errors import listing
from extractml.experiment.data import Data, Factor
from extractml.findings import SIGNIFICANT
from extractml.models.scaling import sum_contrasts
from extractml.stats.error_strata import ErrorStrata
from extractml.stats.least_squares import LeastSquares, least_squares
from extractml.stats.significance import f_test

# With fewer residual degrees of freedom, Lenth's method estimates the error instead.
_FEWEST_RESIDUAL_DF = 2
INTERACTION_DIRECTION = "product of the signs"
# An error variance below this share of the total sum of squares is the rounding of an exact fit.
_NEGLIGIBLE_VARIANCE = 1e-20
# An effect with less exposure to the whole plots than this lies within them.
_WITHIN_PLOTS = 1e-9


@dataclass(frozen=True)
class EffectsFit:
    """A design's terms, fitted beside its blocks and covariates."""

    fit: LeastSquares
    base: LeastSquares  # the blocks and covariates alone
    terms: list[ScreeningTerm]  # those that the blocks have not used up
    columns: list[Ints]  # each term's columns

    @classmethod
    def of(cls, data: Data, candidates: list[ScreeningTerm]) -> "EffectsFit":
        """Fits as many of the candidates as the rows can tell apart, the earlier ones first."""
        y = data.y - data.y.mean()
        base = least_squares(_blocks_and_covariates(data), y)
        matrix = base.basis
        terms = []
        columns: list[Ints] = []
        for term in candidates:
            wider = np.column_stack([matrix, term.columns])
            if np.linalg.matrix_rank(wider) == wider.shape[1]:
                terms.append(term)
                columns.append(np.arange(matrix.shape[1], wider.shape[1]))
                matrix = wider
        return cls(least_squares(matrix, y), base, terms, columns)


def screening_tables(data: Data, scale: str | None = None) -> dict[str, Columns]:
    """Analyses a two-level design, a definitive screening design or an orthogonal array.

    Args:
        data: The rows of one response, on the scale on which it is analysed.
        scale: That scale as it is written, such as `ln(yield)`.

    Returns:
        The tables `effects`, `level_means` and `screening`, or none if the rows are no such design.
    """
    screening = ScreeningDesign.of(data)
    if screening is None or np.ptp(screening.data.y) == 0:
        return {}
    fitted = EffectsFit.of(screening.data, screening.terms)
    if not fitted.terms:
        return {}
    return {
        "effects": _effects(screening, fitted),
        "level_means": _level_means(screening),
        "screening": _summary(screening, fitted, scale or data.response),
    }


def pseudo_standard_error(contrasts: Floats) -> float:
    """Lenth's estimate of the noise from the small contrasts, for a design with no row to spare.

    PSE = 1.5·median(|c| where |c| ≤ 2.5·s₀), with s₀ = 1.5·median|c|.
    """
    sizes = np.abs(contrasts)
    small = sizes[sizes <= 2.5 * 1.5 * np.median(sizes)]
    return float(1.5 * np.median(small))


def level_name(factor: Factor, value: float) -> str:
    """Writes a factor's level as the table has it."""
    if factor.categorical:
        return factor.levels[int(value)]
    return f"{value:g}"


def _blocks_and_covariates(data: Data) -> Floats:
    columns = [np.ones(len(data.y)), sum_contrasts(data.blocks)]
    for factor, values in zip(data.factors, data.x.T, strict=True):
        if factor.covariate and factor.categorical:
            columns.append(sum_contrasts(values.astype(int)))
        elif factor.covariate:
            columns.append((values - values.mean()) / (np.ptp(values) or 1))
    return np.column_stack(columns)


def _effects(screening: ScreeningDesign, fitted: EffectsFit) -> Columns:
    """Estimates and tests each effect, and lists the largest first."""
    total_ss = np.square(screening.data.y - screening.data.y.mean()).sum()
    rows = []
    for term, columns, error in zip(fitted.terms, fitted.columns, _errors(screening.data, fitted), strict=True):
        source, variance, error_df = error
        if not variance > _NEGLIGIBLE_VARIANCE * total_ss:
            variance = np.nan
        ss = fitted.fit.added_ss(columns)
        df = len(columns)
        f = ss / df / variance
        p = fdtrc(df, error_df, f)
        effect = term.effect
        if effect is None:
            effect = 2 * fitted.fit.coefficients[columns[0]]
        rows.append(
            {
                "term": screening.name(term.members),
                "rank": 0,
                "effect": effect,
                "direction": _direction(screening, term),
                "ss": ss,
                "df": df,
                "contribution_pct": 100 * ss / total_ss,
                "f": f,
                "p": p,
                "error": source,
                "aliases": listing(map(screening.name, term.aliases)),
                # For a term of several degrees of freedom, this is the t with the same p-value.
                "abs_t": np.sqrt(f) if df == 1 else -stdtrit(error_df, p / 2),
                "t_limit": stdtrit(error_df, 1 - SIGNIFICANT / 2),
            }
        )
    rows.sort(key=lambda row: -round(abs(row["effect"]), 12))  # equal effects keep the design's order
    for index, row in enumerate(rows):
        row["rank"] = index + 1
        row["half_normal"] = ndtri(1 - (index + 0.5) / (2 * len(rows)))
    return columns_of(rows)


def _errors(data: Data, fitted: EffectsFit) -> list[tuple[str, float, float]]:
    """For each term, the name of the error that it is tested against, its variance and its degrees of freedom."""
    fit = fitted.fit
    within: tuple[str, float, float] = ("residual", fit.mse, fit.df)
    between = {}
    if data.whole_plots is not None:
        strata = ErrorStrata.of(fit, data.whole_plots)
        within = ("residual", *strata.error(0))
        for index, columns in enumerate(fitted.columns):
            exposure = strata.exposure(fit.added_basis(columns)) / len(columns)
            if exposure > _WITHIN_PLOTS:
                between[index] = ("whole plots", *strata.error(exposure))
    inside = [columns for index, columns in enumerate(fitted.columns) if index not in between]
    if within[2] < _FEWEST_RESIDUAL_DF and inside:
        contrasts = (fit.coefficients / np.linalg.norm(fit.root, axis=1))[np.concatenate(inside)]
        within = ("Lenth", pseudo_standard_error(contrasts) ** 2, len(contrasts) / 3)
    return [between.get(index, within) for index in range(len(fitted.terms))]


def _direction(screening: ScreeningDesign, term: ScreeningTerm) -> str:
    """Says which way an effect runs, as in `from water to ethanol`."""
    if term.members == CURVATURE:
        return "from centre to corners"
    if len(term.members) > 1:
        return INTERACTION_DIRECTION
    (at,) = term.members
    values = screening.levels[at]
    if term.effect is not None:
        data = screening.data
        values = values[np.argsort([data.y[data.x[:, at] == value].mean() for value in values], kind="stable")]
    factor = screening.data.factors[at]
    return f"from {level_name(factor, values[0])} to {level_name(factor, values[-1])}"


def _summary(screening: ScreeningDesign, fitted: EffectsFit, scale: str) -> Columns:
    """The F test and R² of all the effects or, where these leave too little for an error, of the main effects."""
    terms = "all effects"
    if fitted.fit.df < _FEWEST_RESIDUAL_DF or all(len(term.members) == 1 for term in fitted.terms):
        terms = "main effects"
        fitted = EffectsFit.of(screening.data, [term for term in fitted.terms if len(term.members) == 1])
    fit = fitted.fit
    df = fit.rank - fitted.base.rank
    f, p = f_test(fitted.base.sse - fit.sse, df, fit.sse, fit.df)
    if screening.data.whole_plots is not None:  # there is no one error to test against
        f = p = np.nan
    total_ss = fitted.base.sse or np.nan
    row = {
        "terms": terms,
        "n": len(screening.data.y),
        "df": df,
        "error_df": fit.df,
        "f": f,
        "p": p,
        "r2": 1 - fit.sse / total_ss,
        "adjusted_r2": 1 - fit.mse * fitted.base.df / total_ss,
        "scale": scale,
    }
    return columns_of([row])


def _level_means(screening: ScreeningDesign) -> Columns:
    """Range analysis: the sums (K) and means (k) at each level, and each factor's range of means (R)."""
    data = screening.data
    data = data.take(np.all([np.isin(data.x[:, at], values) for at, values in screening.levels.items()], axis=0))
    rows = []
    for at in screening.levels:
        factor = data.factors[at]
        values, levels, counts = np.unique(data.x[:, at], return_inverse=True, return_counts=True)
        sums = np.bincount(levels, data.y)
        means = sums / counts
        for level, value in enumerate(values):
            rows.append(
                {
                    "factor": factor.name,
                    "level": level_name(factor, value),
                    "n": int(counts[level]),
                    "sum": sums[level],
                    "mean": means[level],
                    "range": np.ptp(means),
                }
            )
    return columns_of(rows)
