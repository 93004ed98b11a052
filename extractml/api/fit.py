"""`fit`: validates and fits every model for every response."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import pandas as pd

from extractml.api.result import Result
from extractml.errors import InputError
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.fitting.study import Study
from extractml.storage.run import Run
from extractml.workers import Workers

# From this many studies for each core, they share the cores better whole than split by split.
_STUDIES_PER_CORE = 4


@dataclass(frozen=True, kw_only=True)
class Fitted(Result):
    """The result of `fit`: `table` lists the runs.

    Attributes:
        runs: The runs, in the order of their configs.
        errors: Those of the configs that could not be fitted, if `each` was given.
    """

    runs: tuple[Run, ...]
    errors: tuple[InputError, ...]

    @property
    def paths(self) -> list[Path]:
        """The runs' folders."""
        return [run.path for run in self.runs]


@dataclass(frozen=True)
class _StudyJob:
    """Fits one whole study, as one job for the workers."""

    config: StudySource
    options: StudyOptions
    folder: Path
    kind = "config"
    size = 1
    heavy = False

    def __call__(self) -> Run | InputError:
        os.chdir(self.folder)  # a worker from an earlier call may have started somewhere else
        try:
            return open_study(self.config, thorough=True, **self.options)
        except InputError as error:
            return error


def fit(
    *configs: StudySource | Iterable[StudySource],
    each: Callable[[Run | InputError], None] | None = None,
    **options: Unpack[StudyOptions],
) -> Fitted:
    """Validates and fits every model for every response, and writes one run for each study.

    A study that already has its run is not fitted again.

    Args:
        *configs: Config files or `Study` objects, or lists of them.
        each: Gets every run or `InputError` in turn. With it, a bad config does not stop the rest.
        **options: `runs_dir`, `overrides` (such as `["validation.scheme=kfold"]`), `seed`, `jobs`, `scheduler`
            and `progress`.

    Returns:
        A `Fitted`, with the `runs` and their `paths`.
    """
    outcomes = []
    for outcome in _fit_in_order(listed(configs), options):
        outcomes.append(outcome)
        if each:
            each(outcome)
        elif isinstance(outcome, InputError):
            raise outcome
    runs = tuple(outcome for outcome in outcomes if isinstance(outcome, Run))
    return Fitted(
        title="Runs",
        table=pd.DataFrame({"run": [str(run.path) for run in runs], "name": [run.name for run in runs]}),
        findings=tuple(finding for run in runs for finding in run.findings),
        runs=runs,
        errors=tuple(outcome for outcome in outcomes if isinstance(outcome, InputError)),
    )


def _fit_in_order(studies: list[StudySource], options: StudyOptions) -> Iterator[Run | InputError]:
    """Each study's run or error, as soon as it and all before it are done."""
    jobs = options.get("jobs")
    cores = jobs or os.cpu_count() or 1
    if len(studies) >= _STUDIES_PER_CORE * cores and not options.get("scheduler"):
        workers = Workers(jobs, None, options.get("progress"))
        options = options | {"jobs": 1, "progress": None}
    else:
        workers = Workers(1)
    finished: dict[int, Run | InputError] = {}
    next_index = 0
    for index, outcome in workers.run([_StudyJob(study, options, Path.cwd()) for study in studies]):
        finished[index] = outcome
        while next_index in finished:
            yield finished.pop(next_index)
            next_index += 1


def listed(studies: Iterable[StudySource | Iterable[StudySource]]) -> list[StudySource]:
    """One list from arguments that are each a study or several."""
    flat: list[StudySource] = []
    for study in studies:
        if isinstance(study, Mapping):
            raise InputError("Make a study of a mapping first: extractml.Study(mapping, table=...).")
        if isinstance(study, Study | str | os.PathLike):
            flat.append(study)
        else:
            flat += study
    if not flat:
        raise InputError("Give at least one config or run.")
    return flat
