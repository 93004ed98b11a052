"""`suggest`: the next experiments to run."""

import os
from pathlib import Path
from typing import Unpack

from extractml.api.result import Result
from extractml.designs.run_sheet import write_run_sheet
from extractml.errors import InputError
from extractml.findings import Finding
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.optimization.next_runs import MOST_RUNS
from extractml.results.suggestion import LITTLE_GAIN, suggest_rows

_HOW_TO_APPEND = (
    "Append them to the table, each column under its own heading; leave out `run` if the table has no such column. "
    "A row with no responses counts as pending, and is not suggested again."
)


def suggest(
    study: StudySource,
    n: int = 3,
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    **options: Unpack[StudyOptions],
) -> Result:
    """Chooses the next experiments for the config's goals, by a Gaussian process, inside the factors' ranges.

    Args:
        study: A config file, a `Study`, or a run or its folder. It is fitted first if it has no run yet.
        n: How many runs to suggest.
        output: A file to write the run sheet to.
        force: Replace that file if it exists.
        **options: `runs_dir`, `overrides` (such as `["validation.scheme=kfold"]`), `seed`, `jobs`, `scheduler`
            and `progress`.

    Returns:
        A `Result` whose `table` is the run sheet.
    """
    if not 1 <= n <= MOST_RUNS:
        raise InputError(f"suggest between 1 and {MOST_RUNS} runs, not {n}.", argument="n")
    run = open_study(study, **options)
    table, expected_gain = suggest_rows(run, n)
    if output is not None:
        write_run_sheet(table, Path(output), force)
    gain = f"{expected_gain:.1%} of the range of desirability seen so far"
    notes = []
    findings = list(run.notices)
    if expected_gain < LITTLE_GAIN:
        message = f"More runs are unlikely to gain anything: these should add only {gain}. Confirm the optimum."
        findings.append(Finding("little-to-gain", message))
    else:
        notes.append(f"These runs are expected to raise the best result by {gain}.")
    return Result(title="Next runs", table=table, notes=(*notes, _HOW_TO_APPEND), findings=tuple(findings))
