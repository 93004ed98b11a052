"""The two errors of a split-plot design: between whole plots, and between the rows within one."""

from dataclasses import dataclass

import numpy as np

from extractml.arrays import Floats, Ints
from extractml.stats.least_squares import LeastSquares, least_squares

# Less than this, in a coded column or in a share of the whole-plot error, is rounding.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class ErrorStrata:
    """A fit's residual, split into the whole-plot error and the error within whole plots.

    An effect's mean square has the expectation σ² + c·σ²ₚₗₒₜ under the null hypothesis, where c is its *exposure* to
    the whole plots. It is tested against the mix of the two errors with the same expectation. In a balanced design
    that is one error or the other, as in the textbooks; otherwise its degrees of freedom are Satterthwaite's.
    """

    plots: Ints  # each row's whole plot, numbered from 0
    between_ss: float
    between_df: int
    within_ss: float
    within_df: int
    between_exposure: float  # c of the whole-plot error itself

    @classmethod
    def of(cls, fit: LeastSquares, whole_plots: Ints) -> "ErrorStrata":
        """Splits the residual of a fit, given each row's whole plot."""
        _, plots, sizes = np.unique(whole_plots, return_inverse=True, return_counts=True)
        columns = np.column_stack([fit.matrix, fit.residuals])
        deviations = columns - (_plot_totals(columns, plots) / sizes[:, None])[plots]
        matrix = deviations[:, :-1]
        within = least_squares(np.where(np.abs(matrix) > _ROUNDING, matrix, 0), deviations[:, -1])
        within_df = within.df - len(sizes)
        between_df = fit.df - within_df
        in_model = np.square(_plot_totals(fit.basis, plots)).sum()
        exposure = (len(plots) - in_model) / max(between_df, 1)
        return cls(plots, max(fit.sse - within.sse, 0), between_df, within.sse, within_df, exposure)

    def exposure(self, basis: Floats) -> float:
        """The exposures of these orthonormal columns, added up."""
        return float(np.square(_plot_totals(basis, self.plots)).sum())

    def error(self, exposure: float) -> tuple[float, float]:
        """The mean square that an effect is tested against, and its degrees of freedom; NaN if there is none."""
        within = self.within_ss / (self.within_df or np.nan)
        if exposure < _ROUNDING:
            return within, self.within_df
        if not self.between_df:
            return np.nan, np.nan
        between = self.between_ss / self.between_df
        share = exposure / self.between_exposure
        if share > 1 - _ROUNDING or not self.within_df:
            return between + max(share - 1, 0) * np.fmax(between - within, 0), self.between_df
        parts = np.array([share * between, (1 - share) * within])
        spread = np.square(parts) @ [1 / self.between_df, 1 / self.within_df]
        return parts.sum(), parts.sum() ** 2 / (spread or np.nan)


def _plot_totals(columns: Floats, plots: Ints) -> Floats:
    totals = np.zeros((plots.max() + 1, columns.shape[1]))
    np.add.at(totals, plots, columns)
    return totals
