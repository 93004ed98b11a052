"""`suggest`: the next experiments to run."""

import os
from pathlib import Path
from typing import Unpack

from extractml.api.result import Result
from extractml.api.study_files import study_files
from extractml.designs.run_sheet import save_run_sheet
from extractml.errors import InputError
from extractml.findings import Finding
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.optimization.next_runs import MOST_RUNS
from extractml.outputs import guarding
from extractml.results.optimum_tables import factor_notes
from extractml.results.suggestion import LITTLE_GAIN, suggest_rows, suggestion_findings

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
        force: Replace a file that is not an unedited, earlier sheet; never the table.
        **options: `runs_dir`, `overrides` (such as `["validation.scheme=kfold"]`), `seed`, `jobs`, `scheduler`
            and `progress`.

    Returns:
        A `Result` whose `table` is the run sheet.
    """
    if not 1 <= n <= MOST_RUNS:
        raise InputError(f"suggest between 1 and {MOST_RUNS} runs, not {n}.", argument="n")
    with guarding("suggest", [output], force, study_files(study, options.get("overrides", ()))):
        run = open_study(study, **options)
        table, expected_gain, region = suggest_rows(run, n)
        if output is not None:
            save_run_sheet(table, Path(output))
    gain = f"{expected_gain:.1%} of the range of desirability seen so far"
    notes = list(factor_notes(region))
    if any(factor.covariate for factor in region.factors):
        notes.append("In the sheet, replace each covariate's value by the one that you measure.")
    findings = suggestion_findings(run)
    if expected_gain < LITTLE_GAIN:
        message = f"More runs are unlikely to gain anything: these should add only {gain}. Confirm the optimum."
        findings.append(Finding("little-to-gain", message))
    else:
        notes.append(f"These runs are expected to raise the best result by {gain}.")
    return Result(title="Next runs", table=table, notes=(*notes, _HOW_TO_APPEND), findings=tuple(findings))
