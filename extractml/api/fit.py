"""`fit`: validates and fits every model for every response."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import pandas as pd

from extractml.api.result import Result
from extractml.errors import InputError
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.storage.run import Run
from extractml.workers import Workers


@dataclass(frozen=True, kw_only=True)
class Fitted(Result):
    runs: tuple[Run, ...]
    errors: tuple[InputError, ...]

    @property
    def paths(self) -> list[Path]:
        return [run.path for run in self.runs]


@dataclass(frozen=True)
class _Whole:
    """One config as one job."""

    config: StudySource
    options: StudyOptions
    folder: Path
    kind, size, heavy = "config", 1, False

    def __call__(self) -> Run | InputError:
        os.chdir(self.folder)  # a worker from an earlier call may have started somewhere else
        try:
            return open_study(self.config, **self.options)
        except InputError as error:
            return error


def fit(
    *configs: StudySource | Iterable[StudySource],
    each: Callable[[Run | InputError], None] | None = None,
    **options: Unpack[StudyOptions],
) -> Fitted:
    """Writes one run per config, or finds the one already written.

    A bad config raises `InputError`. If `each` is given, it gets every run or error in turn, and the rest go on.
    """
    paths = listed(configs)
    jobs = options.get("jobs")
    # Many studies share the cores better whole than split by split.
    whole = len(paths) >= 4 * (jobs or os.cpu_count() or 1) and not options.get("scheduler")
    workers = Workers(jobs, None, options.get("progress")) if whole else Workers(1)
    inner = options | {"jobs": 1, "progress": None} if whole else options
    finished: dict[int, Run | InputError] = {}
    told = 0
    for index, outcome in workers.run([_Whole(path, inner, Path.cwd()) for path in paths]):
        finished[index] = outcome
        while told in finished:
            outcome, told = finished[told], told + 1
            if each:
                each(outcome)
            elif isinstance(outcome, InputError):
                raise outcome
    outcomes = [finished[index] for index in range(len(paths))]
    runs = tuple(outcome for outcome in outcomes if isinstance(outcome, Run))
    return Fitted(
        title="Runs",
        table=pd.DataFrame({"run": [str(run.path) for run in runs], "name": [run.manifest["name"] for run in runs]}),
        findings=tuple(finding for run in runs for finding in run.findings),
        runs=runs,
        errors=tuple(outcome for outcome in outcomes if isinstance(outcome, InputError)),
    )


def listed(studies: Iterable[StudySource | Iterable[StudySource]]) -> list[StudySource]:
    flat = [one for study in studies for one in ([study] if isinstance(study, str | os.PathLike) else study)]
    if not flat:
        raise InputError("Give at least one config or run.")
    return flat
