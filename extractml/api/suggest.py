"""`suggest`: the next experiments to run."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from extractml.api.result import Result
from extractml.api.study_files import study_files
from extractml.config.design import MOST_IN_A_BATCH
from extractml.designs.run_sheet import save_run_sheet
from extractml.errors import InputError, argument_named, listing, rows_named
from extractml.findings import Finding
from extractml.fitting.append_rows import NotAppended, append_rows
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.fitting.study import Study, as_study
from extractml.outputs import guarding
from extractml.results.optimum_tables import factor_notes
from extractml.results.progress import LITTLE_GAIN, Advice, StudyProgress
from extractml.results.progress_notes import progress_notes, share_text
from extractml.results.suggestion import NextBatch, next_batch, suggestion_findings, usual_count
from extractml.storage.run import Run
from extractml.tables.study.batches import WHY_BATCHES, batch_header
from extractml.tables.study.table_rows import table_rows


@dataclass(frozen=True, kw_only=True)
class Suggestion(Result):
    """The result of `suggest`. `table` is the run sheet; it has no rows once an adaptive study's budget is spent.

    Attributes:
        progress: The best conditions so far, how sure they are, and whether to go on.
        appended: The file that the runs were added to, if they were.
    """

    progress: StudyProgress
    appended: Path | None = None


def suggest(
    study: StudySource,
    n: int | None = None,
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    append: bool = False,
    **options: Unpack[StudyOptions],
) -> Suggestion:
    """Chooses the next experiments for the config's goals, by a Gaussian process, inside the factors' ranges.

    Args:
        study: A config file, a `Study`, or a run or its folder. It is fitted first if it has no run yet.
        n: How many runs to suggest. Default: an adaptive design's `batch`, within its budget; otherwise 3.
        output: A file to write the run sheet to.
        force: Replace a file that is not an unedited, earlier sheet; never the table.
        append: Add the runs to the study's table, unless some are still pending. Where something could be lost by
            that, the result's `table` has them as the study's table writes them, to paste. It takes a config.
        **options: `runs_dir`, `overrides` (such as `["validation.scheme=kfold"]`), `seed`, `jobs`, `scheduler`
            and `progress`.

    Returns:
        A `Suggestion`, whose `table` is the run sheet.
    """
    if n is not None and not 1 <= n <= MOST_IN_A_BATCH:
        raise InputError(f"suggest between 1 and {MOST_IN_A_BATCH} runs, not {n}.", argument="n")
    if append and not isinstance(study, Study) and Path(study).is_dir():
        raise InputError("a stored run may name any file as its table. Give the config instead.", argument="append")
    with guarding("suggest", [output], force, study_files(study, options.get("overrides", ()))):
        run = open_study(study, **options)
        count = usual_count(run) if n is None else n
        must_wait = append and bool(run.dataset.pending_rows)
        batch = next_batch(run, 0 if must_wait else count)
        result = Suggestion(
            title="Next runs",
            table=batch.sheet,
            notes=tuple(_notes(run, batch)),
            findings=tuple(_findings(run, batch, must_wait)),
            progress=batch.progress,
        )
        if len(batch.sheet) and append:
            result = _appended(result, as_study(study, options.get("overrides", ()), options.get("seed")), run, batch)
        elif len(batch.sheet):
            how = (
                f"Copy them under the table's own headings, or let {argument_named('append')} do it. "
                f"Keep the column `{batch_header(run.config)}`: {WHY_BATCHES}"
            )
            result = replace(result, notes=(*result.notes, how))
        if output is not None and len(result.table):
            save_run_sheet(result.table, Path(output))
    return result


def _appended(result: Suggestion, study: Study, run: Run, batch: NextBatch) -> Suggestion:
    """Adds the rows to the table, or else gives them as the table writes them."""
    table = study.read_sheet()
    header = batch_header(run.config)
    rows = table_rows(table, run.config, run.dataset, batch.chosen.x, batch.sheet[header].tolist()[0])
    try:
        path = append_rows(study, table, run.dataset, rows, batch.chosen.x)
    except NotAppended as reason:
        message = f"The runs were not added to {table.name}, as {reason}. Paste these rows under its last one."
        if rows.columns[-1] not in table.headers:
            message += f" Head their last column `{header}`: {WHY_BATCHES}"
        findings = (Finding("not-appended", message), *result.findings)
        return replace(result, table=rows, details={"In actual units": batch.sheet}, findings=findings)
    note = f"Added {len(rows)} runs to {path}. Fill in their results, save it, and suggest again."
    return replace(result, notes=(*result.notes, note), appended=path)


def _notes(run: Run, batch: NextBatch) -> Iterator[str]:
    """The study's progress, and what to know about the new rows."""
    chosen = batch.chosen
    region = chosen.outlook.landscape.region
    yield from progress_notes(run, batch.progress, chosen.outlook)
    yield from factor_notes(region)
    left = batch.progress.runs_left
    if not len(chosen.x):
        if left == 0:
            yield f"No runs are left of the {run.config.budget}. For more, raise `design.runs`."
        return
    yield f"These runs are expected to improve the best conditions by {share_text(chosen.gain)} of the range so far."
    if left is not None and len(chosen.x) > left:
        yield f"They go {len(chosen.x) - left} beyond the budget of {run.config.budget}."
    elif left is not None:
        yield f"After them, {left - len(chosen.x)} of the {run.config.budget} runs are left."
    if chosen.repeats.any():
        numbers = listing(batch.sheet.iloc[:, 0][chosen.repeats])
        yield f"An earlier setting is repeated on purpose (run {numbers}), which shows whether this batch differs."
    if any(factor.covariate for factor in region.factors):
        yield "Measure each covariate, and fill in its column."


def _findings(run: Run, batch: NextBatch, must_wait: bool) -> Iterator[Finding]:
    if must_wait:
        message = (
            f"No runs were added, as the table still has no result in {rows_named(run.dataset.pending_rows)}. "
            "Fill them in and save it. If a run failed, list it in `dataset.exclude_rows`."
        )
        yield Finding("not-appended", message)
    yield from suggestion_findings(run)
    progress = batch.progress
    if progress.advice == Advice.CONFIRM and progress.shortfall < LITTLE_GAIN:
        message = "Within these ranges, more runs are unlikely to gain anything. Confirm the optimum."
        yield Finding("little-to-gain", message)
