"""Finds the run for a study, fitting it first if there is none."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypedDict

from extractml.config.study import Config
from extractml.errors import InputError
from extractml.experiment.dataset import Dataset
from extractml.fitting.default_models import with_models_for_design
from extractml.fitting.scales_and_limits import counts_as_share
from extractml.fitting.study import Study, as_study
from extractml.stages import counted, stage
from extractml.storage.confirmations import Confirmations
from extractml.storage.folder import DamagedRun
from extractml.storage.identity import Identity, fitted_part
from extractml.storage.included_tables import keep_included_tables
from extractml.storage.run import Run
from extractml.storage.writing import reuse_run, runs_with_the_same_fit, write_run
from extractml.threads import one_thread
from extractml.workers import Progress, Workers

StudySource = Study | str | os.PathLike[str]  # a path is a config file, a run's directory or a `Run`

# The search for the optimum, and with it a report, slows steeply with the factors.
MOST_FACTORS = 100


class StudyOptions(TypedDict, total=False):
    """The keywords that every function on a study takes.

    Attributes:
        runs_dir: Where runs are kept. Default: `runs`.
        overrides: Changes to the config, such as `"validation.scheme=kfold"`.
        seed: Replaces the config's seed.
        jobs: How many cores to use. Default: all.
        scheduler: The address of a Dask cluster to fit on.
        progress: Called with the work done so far and the work in all.
    """

    runs_dir: str | os.PathLike[str]
    overrides: Sequence[str]
    seed: int | None
    jobs: int | None
    scheduler: str | None
    progress: Progress | None


def open_study(
    study: StudySource,
    *,
    runs_dir: str | os.PathLike[str] = "runs",
    overrides: Sequence[str] = (),
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    thorough: bool = False,
) -> Run:
    """The study's run: the stored one if there is one, or else a new fit.

    `StudyOptions` explains the keywords. With `thorough`, every part of a config's stored run is read at once, so that
    a run with any damage is made again.
    """
    workers = Workers(jobs, scheduler, progress)
    if isinstance(overrides, str):
        overrides = [overrides]
    if isinstance(study, Run):
        return _with_goals(study, overrides, seed)
    if isinstance(study, str | os.PathLike) and Path(study).is_dir():
        return _with_goals(Run.open(Path(study)), overrides, seed)
    source = as_study(study, overrides, seed)
    run = _find_or_fit(source, Path(runs_dir), workers, thorough)
    keep_included_tables(run, source.folder)
    return run


def _find_or_fit(study: Study, runs_dir: Path, workers: Workers, thorough: bool) -> Run:
    """The run with this very config and table, or else a new one. Either gets the study's confirmations."""
    _refuse_too_many_factors(study)
    dataset = study.read_dataset()
    config = with_models_for_design(study.config, dataset)
    identity = Identity.of(config, dataset)
    with suppress(DamagedRun):
        stored = Run.open(runs_dir / identity.folder)
        if thorough:
            stored.check_all()
        Confirmations(stored).gather()
        return stored
    run = _reused(config, dataset, identity, runs_dir)
    if run is None:
        try:
            run = _fit(config, dataset, identity, runs_dir, workers)
        except InputError as error:
            raise error.within(study.source) from None
    confirmations = Confirmations(run)
    confirmations.gather()
    return replace(run, notices=(*run.notices, *confirmations.findings()))


def _refuse_too_many_factors(study: Study) -> None:
    count = len(study.config.factors)
    if count > MOST_FACTORS:
        message = f"there are {count:,}, and the limit is {MOST_FACTORS}. Keep those that may matter most."
        raise study.error(("factors",), message)


def _reused(config: Config, dataset: Dataset, identity: Identity, runs_dir: Path) -> Run | None:
    """A run made from one that differs only in its goals or display names, if there is one."""
    for path in runs_with_the_same_fit(runs_dir, identity):
        with suppress(DamagedRun):
            earlier = Run.open(path)
            earlier.check_all()
            return reuse_run(earlier, identity, config, dataset)
    return None


def workers_of(options: StudyOptions) -> Workers:
    """The workers that the options ask for."""
    return Workers(options.get("jobs"), options.get("scheduler"), options.get("progress"))


def _with_goals(run: Run, overrides: Sequence[str], seed: int | None) -> Run:
    """A stored run with changed goals or display names. Any change that would need a new fit is refused."""
    if not overrides and seed is None:
        return run
    fitted = run.config
    config = run.config_with(overrides, seed)
    if fitted_part(config) != fitted_part(fitted) or config.dataset != fitted.dataset:
        raise InputError(
            f"{run.path} is already fitted, so only its goals, labels, symbols and units can change. "
            "For anything else, give the config."
        )
    for response in run.dataset.responses:
        was_share = counts_as_share(run.dataset, response, fitted.responses[response.name])
        if was_share != counts_as_share(run.dataset, response, config.responses[response.name]):
            raise InputError(
                f"{run.path} is already fitted, and this unit changes whether {response.name} may pass 100, "
                "which takes a new fit. Give the config.",
                key=f"responses.{response.name}.unit",
            )
    return replace(run, changed_config=config)


def _fit(config: Config, dataset: Dataset, identity: Identity, runs_dir: Path, workers: Workers) -> Run:
    """Fits every model, going on from any checkpoints, and writes the run."""
    # Imported here, as a command on a finished run needs none of it.
    from extractml.fitting.fit_all import ResponseProblem, fit_all
    from extractml.fitting.run_contents import RunContentsBuilder
    from extractml.storage.checkpoints import Checkpoints

    start = time.perf_counter()
    with one_thread():
        with stage("Planning the validation"):
            problems = [ResponseProblem.of(config, dataset, response) for response in config.responses]
        checkpoints = Checkpoints.open(runs_dir, identity.fit_key)
        try:
            fits = fit_all(problems, workers, checkpoints)
            assembly = RunContentsBuilder(dataset)
            for problem in counted("Analysing the fits", problems):
                assembly.add(problem, {label: fits[problem.data.response, label] for label in problem.specs})
            run = write_run(runs_dir, identity, config, dataset, assembly.contents(time.perf_counter() - start))
        except BaseException:
            with suppress(OSError):
                checkpoints.folder.rmdir()  # only if it holds nothing to go on from
            raise
    checkpoints.clear()
    return run
