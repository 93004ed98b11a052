"""Finds the run for a study, fitting it first if there is none."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypedDict

from extractml.config.loading import load_config
from extractml.config.study import Config
from extractml.errors import InputError
from extractml.experiment.dataset import Dataset
from extractml.findings import Finding
from extractml.storage.checkpoints import Checkpoints
from extractml.storage.identity import Identity, fitted_part
from extractml.storage.run import DamagedRun, Run, read_manifest
from extractml.storage.writing import reuse_run, runs_alike, set_aside, write_run
from extractml.tables.study.reading import read_study
from extractml.threads import one_thread
from extractml.workers import Progress, Workers

StudySource = str | os.PathLike[str]  # a config file, a run's directory or a `Run`


class StudyOptions(TypedDict, total=False):
    """The keywords of `open_study`, which every command on a study takes."""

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
) -> Run:
    """`overrides` are `--set` changes, such as `"validation.scheme=kfold"`."""
    path, workers = Path(study), Workers(jobs, scheduler, progress)
    overrides = [overrides] if isinstance(overrides, str) else overrides
    if path.is_dir():
        return _with_goals(study if isinstance(study, Run) else Run.open(path), overrides, seed)
    config = load_config(path, overrides, seed)
    if config.dataset is None:
        raise InputError(f"{path}: dataset: this key is needed, but missing. Give the table's path.")
    dataset = read_study(config)
    identity, folder = Identity.of(config, dataset), Path(runs_dir)
    notices: tuple[Finding, ...] = ()
    if (folder / identity.folder).exists():
        try:
            return Run.open(folder / identity.folder)
        except DamagedRun:
            kept = set_aside(folder / identity.folder)
            message = f"The stored run was damaged, so it was made again. The old one is in {kept}."
            notices = (Finding("damaged-run", message),)
    for earlier in runs_alike(folder, identity.stem, "fit_key", identity.fit_key):
        with suppress(DamagedRun):
            return replace(reuse_run(Run.open(earlier), identity, config, dataset), notices=notices)
    try:
        return replace(_fit(config, dataset, identity, folder, workers), notices=notices)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def inputs_of(study: Path, overrides: Sequence[str]) -> list[Path]:
    """A study's config or run files, and its table."""
    files = [study / name for name in read_manifest(study)["files"]] if study.is_dir() else [study]
    table = load_config(study / "config.yaml" if study.is_dir() else study, overrides).dataset
    return [*files, *([Path(table.path)] if table else [])]


def workers_of(options: StudyOptions) -> Workers:
    return Workers(options.get("jobs"), options.get("scheduler"), options.get("progress"))


def _with_goals(run: Run, overrides: Sequence[str], seed: int | None) -> Run:
    if not overrides and seed is None:
        return run
    config = load_config(run.path / "config.yaml", overrides, seed)
    if fitted_part(config) != fitted_part(run.config) or config.dataset != run.config.dataset:
        raise InputError(
            f"{run.path} is already fitted, so only its goals can change. For anything else, give the config."
        )
    return replace(run, changed_config=config)


def _fit(config: Config, dataset: Dataset, identity: Identity, runs_dir: Path, workers: Workers) -> Run:
    # Imported here, as a command on a finished run needs none of it.
    from extractml.fitting.fit_all import ResponseProblem, fit_all
    from extractml.fitting.run_contents import Assembly

    start = time.perf_counter()
    with one_thread():
        subjects = [ResponseProblem.of(config, dataset, response) for response in config.responses]
        checkpoints = Checkpoints.open(runs_dir, identity.fit_key)
        try:
            trials = fit_all(subjects, workers, checkpoints)
            assembly = Assembly(dataset)
            for subject in subjects:
                assembly.add(subject, {label: trials[subject.data.response, label] for label in subject.specs})
            run = write_run(runs_dir, identity, config, dataset, assembly.contents(time.perf_counter() - start))
        except BaseException:
            with suppress(OSError):
                checkpoints.folder.rmdir()  # only if it holds nothing to go on from
            raise
    checkpoints.clear()
    return run
