"""A polynomial's ANOVA, statistics and fit summary, by Design-Expert's conventions."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from extractml.arrays import Columns, columns_of
from extractml.config.models.polynomial import Term
from extractml.experiment.data import settings_of
from extractml.experiment.recognition import centre_points, design_of
from extractml.experiment.recognized_design import RecognizedDesign
from extractml.experiment.terms import term_name
from extractml.models.polynomial import selection
from extractml.models.polynomial.regression import INTERCEPT, Regression, Solution
from extractml.stats.least_squares import LeastSquares, least_squares
from extractml.stats.pure_error import PureError
from extractml.stats.significance import f_test

# A row with this leverage is fitted exactly whatever its response.
FULL_LEVERAGE = 1 - 1e-9
# Two sums of squares that differ by less than this share of the larger are equal but for rounding.
_ROUNDING = 1e-10


class Source(NamedTuple):
    """One line of an ANOVA. F and p are NaN where it is not tested."""

    name: str
    ss: float
    df: int
    f: float = np.nan
    p: float = np.nan

    @property
    def mean_square(self) -> float:
        if not self.df or self.name == "total":
            return np.nan
        return self.ss / self.df


@dataclass(frozen=True)
class Anova:
    """Splits the variation of one set of observations, for any polynomial that is fitted to them."""

    regression: Regression
    p_before_selection: float | None = None  # the model's p-value, where the responses chose its terms

    @cached_property
    def design(self) -> RecognizedDesign:
        return design_of(self.regression.data)

    @cached_property
    def base(self) -> Solution:
        """The fit of each block's mean alone, from which every R² is measured."""
        return self.regression.solve([INTERCEPT])

    @cached_property
    def pure_error(self) -> PureError:
        """The scatter among observations with the same setting in the same block and whole plot."""
        regression = self.regression
        coded = regression.scaling.inputs(regression.data.x)
        places = regression.averaged(np.column_stack([coded, regression.data.blocks]))
        if regression.is_split_plot:
            places = np.column_stack([places, np.asarray(regression.data.whole_plots)])
        settings = settings_of(places.round(10))  # averaging equal settings may change their last bit
        # Measured from each setting's first observation, equal replicates give exactly 0.
        y = regression.y
        first = np.unique(settings, return_index=True)[1]
        return PureError.of(y - y[first][settings], settings)

    def errors(self, solution: Solution) -> list[Source]:
        """The residual, after the whole-plot error in a split-plot design."""
        if not self.regression.is_split_plot:
            return [Source("residual", solution.sse, solution.df)]
        strata = self.regression.strata(solution)
        between = Source("whole-plot error", strata.between_ss, strata.between_df)
        return [between, Source("residual", strata.within_ss, strata.within_df)]

    def curvature(self, solution: Solution) -> Source | None:
        """The part of the residual by which a two-level design's centre points lie off the fit, if it has any."""
        regression = self.regression
        at_centre = centre_points(self.design, regression.data)
        if not at_centre.any():
            return None
        bent = least_squares(np.column_stack([solution.matrix, regression.averaged(at_centre * 1.0)]), regression.y)
        if bent.rank == solution.rank:
            return None
        source = Source("curvature", _fall(solution.sse, bent.sse), 1)
        return self._with_test(source, solution, bent, bent)

    def model(self, solution: Solution) -> Source:
        """All the terms together. A split-plot design has no one error to test them against."""
        ss = _fall(self.base.sse, solution.sse)
        source = self._tested("model", ss, solution.rank - self.base.rank, solution.sse, solution.df)
        if self.regression.is_split_plot:
            return Source(source.name, source.ss, source.df)
        if self.p_before_selection is not None:
            return source._replace(p=self.p_before_selection)
        return source

    def effects(self, solution: Solution) -> list[Source]:
        """Each part of the model, with its test."""
        regression = self.regression
        effects = []
        if regression.blend:
            effects.append(self._added("linear mixture", self.base, regression.solve(regression.base), solution))
        for term in solution.terms:
            if term in regression.base or not solution.width(term):
                continue
            name = term_name(term, regression.names)
            wider = self._fit_that_tests(solution, term)
            if regression.is_split_plot:
                effects.append(self._added(name, regression.without(wider, term), wider, solution))
            else:
                effects.append(self._tested(name, wider.partial_ss(term), wider.width(term), solution.sse, solution.df))
        return effects

    def lack_of_fit(self, solution: Solution) -> Source:
        """The part of the residual that is not pure error, tested against the pure error."""
        residual = self.errors(solution)[-1]
        ss = _fall(residual.ss, self.pure_error.ss)
        df = residual.df - self.pure_error.df
        return self._tested("lack of fit", ss, df, self.pure_error.ss, self.pure_error.df)

    def table(self, solution: Solution) -> Columns:
        """The ANOVA table: blocks, the model and its terms, the residual and its parts, and the total."""
        y = self.regression.y
        total_ss = float(np.square(y - y.mean()).sum())
        sources = []
        if self.base.rank > 1:
            sources.append(Source("block", _fall(total_ss, self.base.sse), self.base.rank - 1))
        sources += [self.model(solution), *self.effects(solution), *self.errors(solution)]
        curvature = self.curvature(solution)
        if curvature:
            sources.append(curvature)
        if self.pure_error.df:
            sources.append(self.lack_of_fit(solution))
            sources.append(Source("pure error", self.pure_error.ss, self.pure_error.df))
        sources.append(Source("total", total_ss, len(y) - 1))
        return {
            "source": [source.name for source in sources],
            "ss": [source.ss for source in sources],
            "df": [source.df for source in sources],
            "ms": [source.mean_square for source in sources],
            "f": [source.f for source in sources],
            "p": [source.p for source in sources],
        }

    def statistics(self, solution: Solution) -> dict[str, float]:
        """R² and the other figures that sum up a fit; NaN where one is undefined."""
        y = self.regression.y
        total_ss = self.base.sse or np.nan
        press = _press(solution)
        sd = np.sqrt(solution.mse)
        # Adequate precision is the range of the fitted values over their average standard error, √(p·MSE / n).
        fitted_range = np.ptp(y - solution.residuals)
        average_se = np.sqrt(solution.rank * solution.mse / len(y))
        return {
            "r2": 1 - solution.sse / total_ss,
            "adjusted_r2": 1 - solution.mse * self.base.df / total_ss,
            "predicted_r2": 1 - press / total_ss,
            "press": press,
            "sd": sd,
            "cv_pct": 100 * sd / (abs(y.mean()) or np.nan),
            "adequate_precision": float(fitted_range / (average_se or np.nan)),
            "mean": float(y.mean()),
            "n": len(y),
            "aicc": selection.finite_aicc(solution),
        }

    def fit_summary(self) -> Columns:
        """What each order adds to the one below. An aliased order is tested on the terms that it can estimate."""
        tests = list(selection.sequential(self.regression))
        suggested = selection.suggested_order(tests)
        rows = []
        for test in tests:
            solution = test.solution
            added = Source(test.order, _fall(solution.sse + test.ss, solution.sse), test.df)
            if self.regression.independent and not np.isnan(test.f):
                added = added._replace(f=_f_of(added, test.f), p=test.p)
            statistics = self.statistics(solution)
            remark = ""
            if not solution.estimable:
                remark = "aliased"
            elif test.order == suggested:
                remark = "suggested"
            rows.append(
                {
                    "order": test.order,
                    "ss": added.ss,
                    "df": added.df,
                    "f": added.f,
                    "p": added.p,
                    "lack_of_fit_p": self.lack_of_fit(solution).p,
                    "r2": statistics["r2"],
                    "adjusted_r2": statistics["adjusted_r2"],
                    "predicted_r2": statistics["predicted_r2"],
                    "remark": remark,
                }
            )
        return columns_of(rows)

    def _tested(self, name: str, ss: float, df: int, error_ss: float, error_df: int) -> Source:
        """A source with its F test, which only independent observations allow."""
        if not self.regression.independent:
            return Source(name, ss, df)
        return Source(name, ss, df, *f_test(ss, df, error_ss, error_df))

    def _added(self, name: str, narrower: Solution, wider: Solution, within: Solution) -> Source:
        """What one fit adds to another, as a source."""
        source = Source(name, _fall(narrower.sse, wider.sse), wider.rank - narrower.rank)
        return self._with_test(source, narrower, wider, within)

    def _with_test(self, source: Source, narrower: LeastSquares, wider: LeastSquares, within: LeastSquares) -> Source:
        """Adds F and p to the source that tells two fits apart, if the observations are independent."""
        if not self.regression.independent:
            return source
        f, p = self.regression.test_added(narrower, wider, within)
        return source._replace(f=_f_of(source, f), p=p)

    def _fit_that_tests(self, solution: Solution, term: Term) -> Solution:
        """The fit that gives a term's sum of squares: Type III, or Type II where a factor has over two categories."""
        if max(self.regression.widths) <= 2:
            return solution
        # Type II tests a term without the interactions that it is part of. A square is no interaction.
        powers = Counter(term).items()
        interactions = [other for other in solution.terms if other != term and powers <= Counter(other).items()]
        if interactions:
            solution = self.regression.solve([other for other in solution.terms if other not in interactions])
        return solution


def _fall(before: float, after: float) -> float:
    """By how much a sum of squares falls; exactly 0 where the difference is only rounding."""
    if before - after <= _ROUNDING * before:
        return 0.0
    return before - after


def _f_of(source: Source, f: float) -> float:
    """The F of a source's test; exactly 0 where it has no sum of squares."""
    if source.ss == 0 and np.isfinite(f):
        return 0.0
    return f


def _press(solution: Solution) -> float:
    """The sum of squared leave-one-out errors, Σ(e / (1 − h))². It does not exist if some leverage h is 1."""
    leverage = solution.leverage
    if leverage.max() < FULL_LEVERAGE:
        return float(np.square(solution.residuals / (1 - leverage)).sum())
    return np.nan
