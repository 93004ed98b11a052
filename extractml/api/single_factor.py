"""One-way ANOVA with letter groups, for trials that vary one factor at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, get_args

import pandas as pd

from extractml.api.lab_result import LabResult
from extractml.errors import InputError, listing, nearest
from extractml.lab.bench_tables import place_of, read_each
from extractml.lab.columns import as_names
from extractml.lab.single_factor import results
from extractml.lab.single_factor.columns import TrialLayout, trial_layout
from extractml.lab.single_factor.comparison import MeansComparison, compare, obstacle
from extractml.lab.single_factor.level_columns import with_row_per_replicate
from extractml.lab.single_factor.numbering import without_replicate_numbers
from extractml.lab.single_factor.reading import Trial, read_trials
from extractml.stats.one_way import Test
from extractml.tables.sheet import Sheet, TableSource

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TEST_NAMES = {"duncan": "Duncan's multiple range test", "tukey": "Tukey's HSD test", "lsd": "Fisher's LSD test"}
_HIGHEST_ALPHA = 0.5  # more is a confidence level or a percentage, given by mistake


@dataclass(frozen=True, kw_only=True)
class SingleFactor(LabResult):
    """Compared levels. `table` has a row per response and level, with its mean, SD and letters.

    Attributes:
        anova: The one-way ANOVA of each trial.
        comparisons: The trials with their tests, from which the tables are made.
    """

    command = "single-factor"

    anova: pd.DataFrame
    comparisons: tuple[MeansComparison, ...]

    @property
    def pairs(self) -> pd.DataFrame:
        """Every two levels, with the test's p-value."""
        return results.pairs_table(self.comparisons)

    def figure(self) -> "Figure":
        """Draws the means with SD bars and letters."""
        from extractml.figures.lab import trials_figure

        return trials_figure(self.comparisons)


def single_factor(
    table: TableSource,
    factor: str | Sequence[str] = (),
    response: str | Sequence[str] = (),
    *,
    test: Test = "duncan",
    alpha: float = 0.05,
    by: str | Sequence[str] = (),
    average_by: str | Sequence[str] = (),
    block: str | None = None,
    reference: str | None = None,
    n: int | None = None,
    side_by_side: bool = False,
    from_lowest: bool = False,
    sheet: str | None = None,
    cells: str | None = None,
) -> SingleFactor:
    """Compares the levels of a factor by one-way ANOVA, and gives each its mean, SD and letters.

    Args:
        table: A file or a DataFrame, with replicates or with mean, SD and n.
        factor: The column of levels, or one for each trial. Guessed if not given.
        response: The columns of measurements. Default: all.
        test: What gives the letters: `duncan`, `tukey` or `lsd`.
        alpha: The significance level.
        by: Columns whose values are each analysed on their own.
        average_by: Rows that agree in these columns are assays of one extraction, and are averaged.
        block: The column of blocks, such as days or batches, whose differences are taken out of the error.
        reference: A level, such as the usual method. Each mean is also given as percent above it.
        n: The number of replicates behind each mean and SD.
        side_by_side: Whether the response columns are replicates of one response.
        from_lowest: Whether the letter a marks the lowest mean, not the highest.
        sheet: The sheet of a workbook.
        cells: The cells of one table, such as `A1:F18`, where the sheet holds several.

    Returns:
        The letter groups, a table for a manuscript, the ANOVA, and findings.

    Raises:
        InputError: If an argument or the table is faulty, or no trial can be tested.
    """
    if test not in get_args(Test):
        raise InputError(f"there is no test '{test}'. {nearest(test, get_args(Test))}", argument="test")
    if not 0 < alpha <= _HIGHEST_ALPHA:
        raise InputError(f"give a significance level such as 0.05, not {alpha:g}.", argument="alpha")
    factors, responses, splits, extractions = map(as_names, (factor, response, by, average_by))

    def read(source: Sheet) -> tuple[TrialLayout, list[Trial]]:
        if not (factors or responses or splits or extractions):
            source = with_row_per_replicate(without_replicate_numbers(source), block)
        layout = trial_layout(source, factors, responses, splits, extractions, side_by_side, block)
        trials = read_trials(source, layout, n)
        if all(map(obstacle, trials)):
            raise InputError(f"{source.name}: {obstacle(trials[0])}")
        return layout, trials

    wanted = [*factors, *responses, *splits, *extractions, *as_names(block)]
    tables, findings = read_each(table, wanted, sheet, cells, read)
    layouts = [layout for _, (layout, _) in tables]
    trials = _told_apart([(source, trial) for source, (_, of_table) in tables for trial in of_table])
    if reference is not None:
        reference = results.reference_level(trials, str(reference))
    comparisons = tuple(compare(trial, test, alpha, from_lowest) for trial in trials)
    for comparison in comparisons:
        findings += results.findings_of(comparison, alpha)
    with_factor = len(layouts) > 1 or layouts[0].several_factors
    manuscript = results.manuscript_table(comparisons, with_factor, reference)
    anova = results.anova_table(comparisons, with_factor)
    anova_title = "ANOVA with blocks" if any(trial.block for trial in trials) else "One-way ANOVA"
    marked = "lowest" if from_lowest else "highest"
    return SingleFactor(
        title="Letter groups",
        table=results.means_table(comparisons, with_factor, reference),
        details={"Mean ± SD": manuscript, anova_title: anova},
        notes=(
            *_reading_notes(trials, layouts),
            f"Means that share a letter do not differ by {_TEST_NAMES[test]} at p < {alpha:g}; "
            f"a marks the {marked} mean.",
        ),
        findings=tuple(findings),
        manuscript=manuscript,
        methods=results.methods(trials, _TEST_NAMES[test], alpha, averaged=bool(extractions)),
        anova=anova,
        comparisons=comparisons,
    )


def _told_apart(trials: list[tuple[Sheet, Trial]]) -> list[Trial]:
    """Marks the trials with their table's place, if two tables have the same factor and response."""
    names = {(trial.factor, trial.response, *trial.by.values()) for _, trial in trials}
    if len(names) == len(trials):
        return [trial for _, trial in trials]
    return [replace(trial, by={"table": place_of(source), **trial.by}) for source, trial in trials]


def _reading_notes(trials: list[Trial], layouts: list[TrialLayout]) -> list[str]:
    responses = dict.fromkeys(trial.response for trial in trials)
    factors = dict.fromkeys(trial.factor for trial in trials)
    blocks = dict.fromkeys(trial.block for trial in trials if trial.block)
    compared = f"Compared {listing(responses)} between the levels of {listing(factors)}"
    if blocks:
        compared += f", with {listing(blocks)} as blocks"
    return [f"{compared}.", *dict.fromkeys(note for layout in layouts for note in layout.notes)]
