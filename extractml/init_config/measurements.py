"""Tells the responses from what was calculated from them: summaries, predictions, residuals and copies."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from extractml.arrays import Floats
from extractml.init_config.assays import as_assays, find_assays, scatter_little, share_a_level
from extractml.init_config.columns import ReadColumn
from extractml.init_config.dependence import determines, polynomials, residuals, settings_of_columns
from extractml.init_config.grounds import Grounds, Guess
from extractml.tables.column_roles import MAYBE_SPREAD
from extractml.tables.derived_columns import find_summaries, is_copy, rounding_step

_FEWEST_SPARE_ROWS = 2  # beyond a model's terms, or beyond the distinct settings, to see that a column has no noise
_MOST_NOISE = 0.1  # of a predicted column's SD, which its rounding leaves
_ROUNDING_NOISE = 0.75  # of the last digit: usually 0.3, but more where few rows are spare
_MOST_OFFSET = 0.1  # of the observed SD: how far the mean prediction lies from the mean observation
_MOST_ERROR = 0.5  # of the observed SD, for a prediction that no polynomial reproduces
_MOST_FACTORS = 15  # whose polynomials are tried
_MOST_COLUMNS = 60  # that are compared pair by pair
_MOST_STACKED = 12  # replicates below one another
_MOST_SPREAD = 0.25  # of the mean, for an SD whose assays are not in the table
_SAME_PATTERN = 0.999  # the correlation of standardized residuals with the plain ones
# Each with the multiples in which it is met. Twenty times the logarithm is an S/N ratio.
_TRANSFORMS: tuple[tuple[Callable[[Floats], Floats], tuple[float, ...]], ...] = (
    (np.log10, (1, -1, np.log(10), 20, -20)),
    (np.log1p, (1, 1 / np.log(10))),
    (np.sqrt, (1,)),
    (np.square, (1,)),
    (np.reciprocal, (1, 100, 1000)),
    (lambda values: values**-0.5, (1,)),
)
_STATISTICS = {"sd": "SD", "se": "standard error", "cv": "CV", "signal-to-noise": "S/N ratio"}


def guess_measurements(
    measured: Sequence[ReadColumn], factors: Sequence[ReadColumn], aside: Sequence[ReadColumn]
) -> list[Guess]:
    """The guesses for the columns that are assays or were calculated. Those `aside` are calculated by their names."""
    is_narrow = len(measured) <= _MOST_COLUMNS
    guesses: list[Guess] = []

    def left() -> list[ReadColumn]:
        decided = {guess.column for guess in guesses}
        return [column for column in measured if column not in decided]

    if is_narrow:
        guesses += _predictions(measured, factors)
        guesses += _residuals(left(), measured, [*aside, *(guess.column for guess in guesses)])
        guesses += _summaries_of_rows(left())
    guesses += _summaries(left())
    guesses += [guess for guess in _lone_spreads(measured) if guess.column in left()]
    for members in find_assays(left()):
        guesses += as_assays(members)
    if is_narrow:
        guesses += _copies(left())
    return guesses


def _summaries(measured: Sequence[ReadColumn]) -> Iterator[Guess]:
    """The summaries of other columns, and those columns if they are assays. A total of unlike parts is a response."""
    taken: set[ReadColumn] = set()
    for index, summary in find_summaries([column.values for column in measured]).items():
        members = [measured[source] for source in summary.sources]
        are_assays = share_a_level(members) or scatter_little(members)
        if summary.kind == "sum":
            are_assays = share_a_level(members) and scatter_little(members)
        if are_assays or summary.kind != "sum":
            names = tuple(column.name for column in members)
            yield Guess(measured[index], "ignored", Grounds.SUMMARY, names, _STATISTICS.get(summary.kind, summary.kind))
        if are_assays and taken.isdisjoint(members):
            taken.update(members)
            yield from as_assays(members)


def _summaries_of_rows(measured: Sequence[ReadColumn]) -> Iterator[Guess]:
    """The columns that sum up another's stacked replicates, and so have one value for every few rows."""
    for column in measured:
        replicates, rest = divmod(len(column.values), len(column.known))
        if not 2 <= replicates <= _MOST_STACKED or rest:
            continue
        for other in measured:
            stacked = other.values.reshape(-1, replicates).T
            summary = find_summaries([*stacked, column.known]).get(replicates)
            if summary and other is not column:
                statistic = _STATISTICS.get(summary.kind, summary.kind)
                yield Guess(column, "ignored", Grounds.SUMMARY, (other.name,), statistic)
                break


def _lone_spreads(measured: Sequence[ReadColumn]) -> Iterator[Guess]:
    """The SDs with no assays beside them: small, never negative, after a response, and with no name of their own."""
    for mean, column in pairwise(measured):
        is_small = column.known.min() >= 0 and column.known.mean() < _MOST_SPREAD * np.abs(mean.known).mean()
        if is_small and (MAYBE_SPREAD.search(column.name) or MAYBE_SPREAD.search(column.header.stem)):
            yield Guess(column, "ignored", Grounds.SPREAD, (mean.name,))


def _predictions(measured: Sequence[ReadColumn], factors: Sequence[ReadColumn]) -> Iterator[Guess]:
    """The columns that follow from the factors without noise, beside a noisy one of like values."""
    if not 0 < len(factors) <= _MOST_FACTORS or len(measured) < 2:
        return
    models = polynomials(factors)
    exact = {column for column in measured if _is_polynomial(column.values, models)}
    settings = settings_of_columns(factors)
    steady = set()
    if len(settings) - (settings.max() + 1) >= _FEWEST_SPARE_ROWS:
        steady = {column for column in measured if determines(factors, column)}
    for column in measured:
        errors = {}
        if column in exact:
            errors = {other: _error(column, other) for other in measured if other not in exact}
        elif column in steady:
            errors = {other: _error(column, other) for other in measured if other not in steady}
        # A least-squares fit never misses by more than the observations' own SD.
        most_error = 1 if column in exact else _MOST_ERROR
        if min(errors.values(), default=np.inf) < most_error:
            yield Guess(column, "ignored", Grounds.PREDICTED, (min(errors, key=errors.__getitem__).name,))


def _is_polynomial(values: Floats, models: Sequence[Floats]) -> bool:
    """Whether one of the models gives the values to within their rounding."""
    known = ~np.isnan(values)
    most_noise = min(
        _ROUNDING_NOISE * rounding_step(values) + 1e-9 * values[known].std(), _MOST_NOISE * values[known].std()
    )
    for terms in models:
        left, spare_rows = residuals(values[known], terms[known])
        if spare_rows >= _FEWEST_SPARE_ROWS and np.sqrt(left @ left / spare_rows) <= most_noise:
            return True
    return False


def _error(predicted: ReadColumn, observed: ReadColumn) -> float:
    """The RMS difference, in SDs of the observed column. Infinite if their means differ."""
    differences = predicted.values - observed.values
    differences = differences[~np.isnan(differences)]
    spread = observed.known.std()
    if not len(differences) or abs(differences.mean()) > _MOST_OFFSET * spread:
        return np.inf
    return float(np.sqrt((differences**2).mean()) / spread)


def _residuals(
    columns: Sequence[ReadColumn], measured: Sequence[ReadColumn], predicted: Sequence[ReadColumn]
) -> list[Guess]:
    """The columns that are the difference between an observation and its prediction, perhaps scaled."""
    pairs = [(one, other) for one in measured for other in predicted if one is not other and _error(other, one) < 1]
    guesses = {}
    for observed, prediction in pairs:
        difference = observed.values - prediction.values
        slack = rounding_step(observed.values) + rounding_step(prediction.values)
        with np.errstate(all="ignore"):
            scales = [np.ones(len(difference)), 100 / np.abs(observed.values), 100 / np.abs(prediction.values)]
            for column in columns:
                step = rounding_step(column.values)
                misses = [
                    np.abs(np.abs(column.values) - np.abs(difference) * scale) - slack * scale for scale in scales
                ]
                is_scaled = np.corrcoef(column.values, difference)[0, 1] > _SAME_PATTERN
                if column is not observed and (is_scaled or any(not (miss > step).any() for miss in misses)):
                    guesses[column] = Guess(column, "ignored", Grounds.RESIDUAL, (observed.name, prediction.name))
    return list(guesses.values())


def _copies(columns: Sequence[ReadColumn]) -> Iterator[Guess]:
    """The columns that give another again: transformed, as an S/N ratio, or in other units."""
    left = list(columns)
    for is_again in (_is_transformed, is_copy):
        # One that is named as an outcome is kept, and else the first.
        for column in sorted(left, key=lambda each: (each.named_as_outcome, -columns.index(each))):
            source = next(
                (other for other in left if other is not column and is_again(column.values, other.values)), None
            )
            if source:
                left.remove(column)
                yield Guess(column, "ignored", Grounds.TWIN, (source.name,))


def _is_transformed(values: Floats, source: Floats) -> bool:
    """Whether a column is the logarithm, root, square or reciprocal of another, but for the rounding of both."""
    both = ~np.isnan(values + source)
    if not both.any() or (source[both] < 0).any():
        return False
    half_step = rounding_step(source) / 2
    for transform, multiples in _TRANSFORMS:
        with np.errstate(all="ignore"):
            exact = transform(source[both])
            slack = np.abs(transform(source[both] + half_step) - exact)
        if not np.isfinite(exact).all():
            continue
        for multiple in multiples:
            misses = np.abs(values[both] - multiple * exact)
            within_rounding = (misses <= rounding_step(values) + 1.1 * abs(multiple) * slack).all()
            if within_rounding and misses.mean() < _MOST_NOISE * values[both].std():
                return True
    return False
