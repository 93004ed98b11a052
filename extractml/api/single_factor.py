"""One-way ANOVA with letter groups, for trials that vary one factor at a time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any, get_args

import numpy as np
import pandas as pd

from extractml.api.result import Result
from extractml.errors import InputError, listing, nearest
from extractml.lab.single_factor.columns import trial_layout
from extractml.lab.single_factor.reading import Trial, read_trials
from extractml.lab.single_factor.results import MeansComparison, compare, findings_of, obstacle
from extractml.stats.one_way import Test
from extractml.tables.column_roles import as_names
from extractml.tables.sheet import TableSource, read_sheet
from extractml.text import significant

_TESTS = {"duncan": "Duncan's multiple range test", "tukey": "Tukey's HSD test", "lsd": "Fisher's LSD test"}


@dataclass(frozen=True, kw_only=True)
class SingleFactor(Result):
    manuscript: pd.DataFrame  # cells such as 21.8 ± 0.4 c
    anova: pd.DataFrame
    comparisons: tuple[MeansComparison, ...]

    @property
    def pairs(self) -> pd.DataFrame:
        """Every two levels, with the test's p-value."""
        return pd.DataFrame(
            {"factor": trial.factor, **_by(trial), "response": trial.response}
            | {"level": trial.levels[first], "other": trial.levels[second]}
            | {"difference": trial.groups.mean[first] - trial.groups.mean[second], "p": found.pairs[first, second]}
            for found in self.comparisons
            for trial in [found.trial]
            for first, second in combinations(range(len(trial.levels)), 2)
        )

    def save_figure(self, path: str | Path) -> None:
        """Means with SD bars and letters, as PNG, SVG or PDF."""
        from extractml.figures.lab import save_trials

        save_trials(self.comparisons, Path(path))


def single_factor(
    table: TableSource,
    factor: str | Sequence[str] = (),
    response: str | Sequence[str] = (),
    *,
    test: Test = "duncan",
    alpha: float = 0.05,
    by: str | Sequence[str] = (),
    average_by: str | Sequence[str] = (),
    n: int | None = None,
    side_by_side: bool = False,
    from_lowest: bool = False,
    sheet: str | None = None,
) -> SingleFactor:
    """Mean, SD and letters at each level, from replicates or from mean, SD and n. `a` marks the highest mean."""
    if test not in get_args(Test):
        raise InputError(f"--test: there is no test '{test}'. {nearest(test, get_args(Test))}")
    if not 0 < alpha <= 0.5:
        raise InputError(f"--alpha: give a significance level such as 0.05, not {alpha:g}.")
    factors, responses, splits, extractions = map(as_names, (factor, response, by, average_by))
    source = read_sheet(table, [*factors, *responses, *splits, *extractions], sheet)
    layout = trial_layout(source, factors, responses, splits, extractions, side_by_side)
    trials = read_trials(source, layout, n)
    if all(map(obstacle, trials)):
        raise InputError(f"{source.name}: {obstacle(trials[0])}")
    comparisons = tuple(compare(trial, test, alpha, from_lowest) for trial in trials)
    several = layout.stacked or len(layout.factors) > 1
    keys = [({"factor": trial.factor} if several else {}) | _by(trial) for trial in trials]
    notes = [
        f"Compared {listing(layout.responses)} between the levels of {listing({t.factor: 0 for t in trials})}.",
        f"Means that share a letter do not differ by {_TESTS[test]} at p < {alpha:g}; "
        f"a marks the {'lowest' if from_lowest else 'highest'} mean.",
    ]
    manuscript, anova = _for_manuscript(comparisons, keys), _anova(comparisons, keys)
    return SingleFactor(
        title="Letter groups",
        table=_means(comparisons, keys),
        details={"Mean ± SD": manuscript, "One-way ANOVA": anova},
        notes=tuple(notes),
        findings=tuple(finding for found in comparisons for finding in findings_of(found, alpha)),
        manuscript=manuscript,
        anova=anova,
        comparisons=comparisons,
    )


def _by(trial: Trial) -> dict[str, str]:
    """The user's columns, kept apart from ours."""
    ours = ("factor", "response", "level", "other", "difference", "n", "mean", "sd", "letters", "f", "p")
    return {f"{header}_" if header in ours else header: value for header, value in trial.by.items()}


def _means(comparisons: Sequence[MeansComparison], keys: list[dict[str, str]]) -> pd.DataFrame:
    rows = []
    for found, key in zip(comparisons, keys, strict=True):
        groups = found.trial.groups
        for level, n, mean, sd, letters in zip(
            found.trial.levels, groups.n, groups.mean, groups.sd, found.letters, strict=True
        ):
            cells = {"level": level, "n": n, "mean": mean, "sd": sd, "letters": letters, "f": found.f, "p": found.p}
            rows.append({**key, "response": found.trial.response, **cells})
    return pd.DataFrame(rows)


def _for_manuscript(comparisons: Sequence[MeansComparison], keys: list[dict[str, str]]) -> pd.DataFrame:
    """A row per level and a column per response, with the decimals that give a typical SD two digits."""
    rows: dict[tuple[str, ...], dict[str, Any]] = {}
    for found, key in zip(comparisons, keys, strict=True):
        trial, groups = found.trial, found.trial.groups
        scatter = groups.sd[groups.sd > 0]
        decimals = max(1 - math.floor(math.log10(np.median(scatter))), 0) if scatter.size else None
        for level, mean, sd, letters in zip(trial.levels, groups.mean, groups.sd, found.letters, strict=True):
            numbers = [value for value in (mean, sd) if not np.isnan(value)]
            text = " ± ".join(significant(value) if decimals is None else f"{value:.{decimals}f}" for value in numbers)
            row = rows.setdefault((*key.values(), level), {**key, "level" if "factor" in key else trial.factor: level})
            row[trial.response] = f"{text} {letters}".strip()
    return pd.DataFrame(rows.values())


def _anova(comparisons: Sequence[MeansComparison], keys: list[dict[str, str]]) -> pd.DataFrame:
    return pd.DataFrame(
        {**key, "response": found.trial.response}
        | {name: getattr(found.trial.groups, name) for name in ("ss_between", "df_between", "ss_within", "df_within")}
        | {"f": found.f, "p": found.p, "bartlett_p": found.bartlett_p, "welch_p": found.welch_p}
        for found, key in zip(comparisons, keys, strict=True)
    )
