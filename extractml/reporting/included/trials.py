"""Single-factor trials and comparisons of methods, as a paper prints them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from extractml.config.include import SingleFactorSpec
from extractml.lab.single_factor.comparison import MeansComparison
from extractml.lab.single_factor.reading import Trial
from extractml.lab.single_factor.results import above_reference, reference_level
from extractml.lab.wording import in_sentence, name_in_sentence, quantity, with_its_unit
from extractml.reporting.included.drawing import MOST_PANELS, LabPlot
from extractml.reporting.included.step import IncludedStep
from extractml.reporting.prose.references import cite
from extractml.reporting.prose.wording import agreeing, opening
from extractml.typeset.blocks import Column, Figure, Paragraph, Table
from extractml.typeset.numbers import decimals_for, fixed
from extractml.typeset.spans import N, P, Rich, Text, joined, listed, ref, rich, sup

_TESTS = {
    "duncan": ("Duncan’s multiple range test", "duncan"),
    "tukey": ("Tukey’s test", "tukey"),
    "lsd": ("Fisher’s least significant difference test", ""),
}
_MOST_TOLD = 12  # further factors are left to the table
_MOST_NAMED = 4  # further levels in one sentence are only counted
_USUAL_DIGITS = 4  # of a mean that has no SD


def _compares_methods(comparisons: Sequence[MeansComparison]) -> bool:
    """Whether there is one factor, whose levels are names, such as methods or solvents."""
    trials = [comparison.trial for comparison in comparisons]
    return len({trial.factor for trial in trials}) == 1 and trials[0].positions is None


def _level(trial: Trial, index: int) -> str:
    level = trial.levels[index]
    if trial.positions is None and " " not in level:
        return level.replace("_", " ")
    return level


def _mean_with_sd(trial: Trial, index: int) -> str:
    """Writes a level's mean ± SD, with the decimals that give the trial's typical SD two digits."""
    groups = trial.groups
    scatter = groups.sd[groups.sd > 0]
    decimals = decimals_for(float(np.abs(groups.mean).max()), _USUAL_DIGITS)
    if scatter.size:
        decimals = decimals_for(float(np.median(scatter)), 2)
    return " ± ".join(filter(None, (fixed(value, decimals) for value in (groups.mean[index], groups.sd[index]))))


def _percent_above(trial: Trial, index: int, reference: str | None) -> float:
    """By how much a level's mean exceeds the reference's; NaN where there is none, or it is not above 0."""
    if reference is None or trial.levels[index] == reference:
        return np.nan
    return float(above_reference(trial, reference)[index])


def _table(comparisons: Sequence[MeansComparison], key: str, letters_note: Text, reference: str | None) -> Table:
    """Gives each level a row and each response a column of mean ± SD with letters, and of % above any reference."""
    rows: dict[tuple[str, str, str], dict[str, tuple[MeansComparison, int]]] = {}
    for comparison in comparisons:
        trial = comparison.trial
        for index in range(len(trial.levels)):
            row = rows.setdefault((", ".join(trial.by.values()), trial.factor, _level(trial, index)), {})
            row[trial.response] = (comparison, index)
    keys = list(rows)
    begins = [at == 0 or keys[at][:2] != keys[at - 1][:2] for at in range(len(keys))]
    first = comparisons[0].trial
    columns = []
    if first.by:
        groups = [group * is_first for (group, _, _), is_first in zip(keys, begins, strict=True)]
        columns.append(Column(joined(", ", map(with_its_unit, first.by)), groups, "left"))
    level_header: Text = with_its_unit(first.factor)
    if len({factor for _, factor, _ in keys}) > 1:
        factors = [with_its_unit(key[1]) if is_first else "" for key, is_first in zip(keys, begins, strict=True)]
        columns.append(Column("Factor", factors, "left"))
        level_header = "Level"
    columns.append(Column(level_header, [level for _, _, level in keys], "left"))
    stub = len(columns)
    units = {comparison.trial.response: comparison.trial.unit for comparison in comparisons}
    for response, unit in units.items():
        cells = [row.get(response) for row in rows.values()]
        columns += _response_columns(with_its_unit(response, unit), cells, reference)

    subject = listed(dict.fromkeys(in_sentence(comparison.trial.factor) for comparison in comparisons))
    caption = "Effect of " + subject + " on " + listed(map(in_sentence, units)) + "."
    notes = [_values_note(comparisons)]
    if any(any(comparison.letters) for comparison in comparisons):
        notes.append(letters_note)
    if reference:
        notes.append(f"The change is relative to {reference.replace('_', ' ')}.")
    rules = [at for at, is_first in enumerate(begins) if at and is_first]
    return Table(key, caption, columns, notes, stub=stub, rules=rules)


def _response_columns(
    header: Text, cells: list[tuple[MeansComparison, int] | None], reference: str | None
) -> Iterator[Column]:
    means: list[Text] = []
    changes = []
    for cell in cells:
        if cell is None:
            means.append("–")
            changes.append("–")
            continue
        comparison, index = cell
        means.append(_mean_with_sd(comparison.trial, index) + sup(comparison.letters[index]))
        change = _percent_above(comparison.trial, index, reference)
        changes.append("+" * (round(change, 1) > 0) + fixed(change, 1) or "–")
    if reference:
        yield Column("Mean ± SD", means, group=header)
        yield Column("Change (%)", changes, group=header)
    else:
        yield Column(header, means)


def _values_note(comparisons: Sequence[MeansComparison]) -> Text:
    counts = np.concatenate([comparison.trial.groups.n for comparison in comparisons])
    counts = counts[np.isfinite(counts)]
    if not any(np.isfinite(comparison.trial.groups.sd).any() for comparison in comparisons):
        return "Values have no replicates."
    if not counts.size:
        return "Values are means ± SD."
    span = " to ".join(dict.fromkeys(fixed(count, 0) for count in (counts.min(), counts.max())))
    return rich("Values are means ± SD (", N, f" = {span}).")


def _text(comparisons: Sequence[MeansComparison], key: str, alpha: float, reference: str | None) -> Paragraph:
    """Says for each factor which responses it changed, and at which level they were highest."""
    by_factor: dict[str, list[MeansComparison]] = {}
    for comparison in comparisons:
        trial = comparison.trial
        where = "".join(f" for {in_sentence(header)} {value}" for header, value in trial.by.items())
        by_factor.setdefault(in_sentence(trial.factor) + where, []).append(comparison)
    sentences = ["The means are compared in " + ref(key) + "."]
    if len(comparisons) <= MOST_PANELS:
        sentences = ["The means are compared in " + ref(key) + " and " + ref(f"{key}-figure") + "."]
    for factor, its_own in list(by_factor.items())[:_MOST_TOLD]:
        sentences += _about_a_factor(factor, its_own, alpha, reference)
    return Paragraph(joined(" ", sentences))


def _about_a_factor(
    factor: str, comparisons: list[MeansComparison], alpha: float, reference: str | None
) -> Iterator[Rich]:
    significant = [comparison.trial for comparison in comparisons if comparison.p < alpha]
    unmoved = [comparison.trial for comparison in comparisons if comparison.p >= alpha]
    if not significant:
        if unmoved:
            yield f"The effect of {factor} was not significant for " + _responses(unmoved) + "."
        return
    but = ", but not for " + _responses(unmoved) if unmoved else ""
    yield rich(f"The effect of {factor} was significant (", P, f" < {alpha:g}) for ", _responses(significant), but, ".")
    at_level: dict[str, list[Text]] = {}
    for comparison in comparisons:
        if not comparison.p < alpha:
            continue
        trial = comparison.trial
        best = int(np.argmax(trial.groups.mean))
        level = _at_levels(trial, [best])
        alike = [index for index in np.flatnonzero(comparison.pairs[best] >= alpha).tolist() if index != best]
        if alike:
            level += f", though not significantly higher than {_at_levels(trial, alike)}"
        value = quantity(_mean_with_sd(trial, best), trial.response, trial.unit)
        gain = _percent_above(trial, best, reference)
        if gain > 0:
            value += f", {fixed(gain, 1)}% above the reference"
        at_level.setdefault(level, []).append(in_sentence(trial.response) + " (" + value + ")")
    highest = (listed(values) + f" {agreeing(values, 'was', 'were')} highest {at}" for at, values in at_level.items())
    yield opening(joined("; ", highest) + ".")


def _at_levels(trial: Trial, indices: list[int]) -> str:
    """Words some levels, as in "at 60 and 90 min" or "with ethanol"."""
    if len(indices) > _MOST_NAMED:
        return f"at {len(indices)} other levels"
    if trial.positions is None:
        return f"with {listed(name_in_sentence(_level(trial, index)) for index in indices)}"
    return f"at {quantity(listed(trial.levels[index] for index in indices), trial.factor)}"


def _responses(trials: list[Trial]) -> Rich:
    return listed(in_sentence(trial.response) for trial in trials)


def trials_step(
    comparisons: Sequence[MeansComparison], spec: SingleFactorSpec, key: str, plot: LabPlot
) -> IncludedStep:
    """Writes up single-factor trials or a comparison of methods.

    Raises:
        InputError: If the spec's `reference` is none of the levels.
    """
    reference = None
    if spec.reference is not None:
        reference = reference_level([comparison.trial for comparison in comparisons], spec.reference)
    test, work = _TESTS[spec.test]
    level = rich(P, f" < {spec.alpha:g}")
    analysis = "one-way analysis of variance"
    block = comparisons[0].trial.block
    if block:
        analysis = f"analysis of variance, with {in_sentence(block)} as the block,"
    factors = listed(dict.fromkeys(in_sentence(comparison.trial.factor) for comparison in comparisons))
    is_comparison = _compares_methods(comparisons)
    subject = "The results for each " + factors + " were compared by "
    if not is_comparison:
        subject = "In single-factor experiments on " + factors + ", the levels were compared by "
    methods = rich(subject, f"{analysis} followed by {test}", cite(work) if work else "", " (", level, ").")
    if spec.average_by:
        methods += " The assays of each extraction were averaged first."

    letters = rich(f"Means of one factor and response that share no letter differ significantly ({test}, ", level, ").")
    table = _table(comparisons, key, letters, reference)
    caption = rich(table.caption, " ", _values_note(comparisons), " ", letters)
    # Papers draw their trials, and tabulate their comparisons of methods.
    figure = Figure(f"{key}-figure", key, caption, plot, priority=6 if is_comparison else 2)
    table = replace(table, priority=2 if is_comparison else 6)
    heading = "Comparison of methods" if is_comparison else "Single-factor experiments"
    text = _text(comparisons, key, spec.alpha, reference)
    figures = [figure] if len(comparisons) <= MOST_PANELS else []
    return IncludedStep(heading, methods, (text, table, *figures), follows_optimum=is_comparison)
