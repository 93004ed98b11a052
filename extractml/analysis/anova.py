"""A polynomial's ANOVA, statistics and fit summary, by Design-Expert's conventions."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from extractml.arrays import Columns, columns_of
from extractml.config.models.polynomial import Term
from extractml.experiment.data import settings_of
from extractml.experiment.terms import term_name
from extractml.models.polynomial import selection
from extractml.models.polynomial.regression import Regression, Solution
from extractml.stats.significance import f_test

# A run with this leverage is fitted exactly whatever its response.
FULL_LEVERAGE = 1 - 1e-9


@dataclass(frozen=True)
class Anova:
    regression: Regression

    @cached_property
    def base(self) -> Solution:
        """The mean of each block: what every R² is measured from."""
        return self.regression.solve([()])

    @cached_property
    def pure_error(self) -> tuple[float, int]:
        """The scatter among observations with the same settings in the same block, and its degrees of freedom."""
        data, y = self.regression.data, self.regression.y
        # Averaging equal settings may change their last bit.
        places = self.regression.averaged(np.column_stack([self.regression.scaling.inputs(data.x), data.blocks]))
        cell = settings_of(places.round(10))
        shifted = y - y[np.unique(cell, return_index=True)[1]][cell]  # so that equal replicates give exactly 0
        scatter = shifted - (np.bincount(cell, shifted) / np.bincount(cell))[cell]
        return float(scatter @ scatter), len(y) - int(cell.max()) - 1

    def test(self, ss: float, df: int, error_ss: float, error_df: int) -> tuple[float, float]:
        return f_test(ss, df, error_ss, error_df if self.regression.independent else 0)

    def lack_of_fit(self, solution: Solution) -> tuple[float, int, float, float]:
        """Its sum of squares, degrees of freedom, F and p."""
        pure, pure_df = self.pure_error
        ss, df = max(solution.sse - pure, 0), solution.df - pure_df
        return ss, df, *self.test(ss, df, pure, pure_df)

    def table(self, solution: Solution) -> Columns:
        y = self.regression.y
        total = float(np.square(y - y.mean()).sum())
        effects = [("model", self.base.sse - solution.sse, solution.rank - self.base.rank)]
        if blend := self.regression.blend:
            effects.append(
                ("linear mixture", self.base.sse - self.regression.solve(self.regression.base).sse, len(blend) - 1)
            )
        effects += [
            (term_name(term, self.regression.names), self._term_ss(solution, term), solution.width(term))
            for term in solution.terms
            if term not in self.regression.base and solution.width(term)
        ]
        untested = (np.nan, np.nan)
        rows = [("block", total - self.base.sse, self.base.rank - 1, *untested)] if self.base.rank > 1 else []
        rows += [(name, max(ss, 0), df, *self.test(ss, df, solution.sse, solution.df)) for name, ss, df in effects]
        rows.append(("residual", solution.sse, solution.df, *untested))
        if self.pure_error[1]:
            rows += [("lack of fit", *self.lack_of_fit(solution)), ("pure error", *self.pure_error, *untested)]
        rows.append(("total", total, len(y) - 1, *untested))
        return columns_of(
            {"source": name, "ss": ss, "df": df, "ms": ss / df if df and name != "total" else np.nan, "f": f, "p": p}
            for name, ss, df, f, p in rows
        )

    def _term_ss(self, solution: Solution, term: Term) -> float:
        """Type III; or Type II where a categorical factor has more than two levels."""
        if max(self.regression.widths) <= 2:
            return solution.partial_ss(term)
        powers = Counter(term).items()
        others = [other for other in solution.terms if not (term != other and powers <= Counter(other).items())]
        return (solution if len(others) == len(solution.terms) else self.regression.solve(others)).partial_ss(term)

    def statistics(self, solution: Solution) -> dict[str, float]:
        y, leverage, total = self.regression.y, solution.leverage, self.base.sse or np.nan
        press = (
            float(np.square(solution.residuals / (1 - leverage)).sum()) if leverage.max() < FULL_LEVERAGE else np.nan
        )
        noise = np.sqrt(solution.rank * solution.mse / len(y))
        return {
            "r2": 1 - solution.sse / total,
            "adjusted_r2": 1 - solution.mse * self.base.df / total,
            "predicted_r2": 1 - press / total,
            "press": press,
            "sd": np.sqrt(solution.mse),
            "cv_pct": 100 * np.sqrt(solution.mse) / (abs(y.mean()) or np.nan),
            "adequate_precision": float(np.ptp(y - solution.residuals) / (noise or np.nan)),
            "mean": float(y.mean()),
            "n": len(y),
            "aicc": selection.finite_aicc(solution),
        }

    def fit_summary(self) -> Columns:
        """What each order adds to the one below. An aliased order is tested on the terms that it can estimate."""
        rungs = list(selection.sequential(self.regression))
        suggested = selection.suggested_order(rungs)
        rows = []
        for rung in rungs:
            statistics = self.statistics(rung.solution)
            f, p = self.test(rung.ss, rung.df, rung.solution.sse, rung.solution.df)
            rows.append(
                {"order": rung.order, "ss": max(rung.ss, 0), "df": rung.df, "f": f, "p": p}
                | {"lack_of_fit_p": self.lack_of_fit(rung.solution)[3]}
                | {name: statistics[name] for name in ("r2", "adjusted_r2", "predicted_r2")}
                | {
                    "remark": "aliased"
                    if not rung.solution.estimable
                    else "suggested"
                    if rung.order == suggested
                    else ""
                }
            )
        return columns_of(rows)
