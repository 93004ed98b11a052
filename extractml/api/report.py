"""`report`: from a table to the results section of a paper."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import pandas as pd

from extractml.api.result import Result
from extractml.api.study_files import study_files
from extractml.errors import InputError, argument_named, nearest
from extractml.figures.fonts import font_findings
from extractml.fitting.open_study import StudyOptions, StudySource, open_study, workers_of
from extractml.outputs import refuse_inputs
from extractml.reporting.blocks import Figure, Image, Paragraph, Report
from extractml.reporting.contents import describe
from extractml.reporting.folder import write_folder
from extractml.reporting.formats import FORMATS
from extractml.reporting.inputs import ReportInputs
from extractml.results.model_choice import choose_models
from extractml.text import file_stem
from extractml.threads import one_thread
from extractml.workers import Workers


@dataclass(frozen=True, kw_only=True)
class Reported(Result):
    """What `report` wrote. Its `notes` are the report's opening answer.

    Attributes:
        folder: The folder of the report and its `figures/`.
        paths: The report in each format that was asked for, such as report.html.
    """

    folder: Path
    paths: tuple[Path, ...]


def report(
    study: StudySource,
    model: str | None = None,
    to: str | Sequence[str] = ("html", "docx", "xlsx"),
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    **options: Unpack[StudyOptions],
) -> Reported:
    """Writes a study's report: the answer, the tables and figures for a paper, and a methods paragraph.

    The study is fitted first if it has no run yet. An earlier report in the folder is replaced, but a file that was
    edited since is kept under another name.

    Args:
        study: A config file, a run's folder, or a `Run`.
        model: The label of the model to follow, or `best`. By default the config's `optimize.model` decides.
        to: The formats, out of `html`, `docx` and `xlsx`: a list, or one text with commas.
        output: The folder for the report, and for `figures/` with each figure as PNG and SVG. Default: NAME-report.
        force: Replace edited files, and keep no copy of them.
        **options: `runs_dir`, `overrides`, `seed`, `jobs`, `scheduler` and `progress`, as for `fit`.

    Returns:
        The folder and the paths of the files, with the report's opening answer as `notes`.

    Raises:
        InputError: If the study cannot be read, a format or the model is unknown, `output` is a file, or the report
            would replace the study's table.
    """
    formats = _checked_formats(to)
    if output is not None and Path(output).is_file():
        raise InputError(f"{output} is a file. {argument_named('output')} takes the folder for the report's files.")
    if model == "all":
        model = None  # the report sets all the models side by side anyway
    inputs = list(study_files(study, options.get("overrides", ())))
    if output is not None:
        refuse_inputs(_report_paths(Path(output), formats), inputs)  # before the fit, which may be long
    run = open_study(study, **options)
    if output is None:
        output = f"{file_stem(run.config.name)}-report"
    folder = Path(output)
    paths = _report_paths(folder, formats)
    refuse_inputs(paths, inputs)
    workers = workers_of(options)
    with one_thread():
        choice = choose_models(run, model)[0]
        description = describe(ReportInputs(run, choice, workers))
    images = _draw_figures(description, workers)
    kept = tuple(write_folder(folder, _files(description, images, formats), force))
    findings = (*run.notices, *kept, *font_findings("".join(image.missing_letters for image in images.values())))
    answer = tuple(block.text for block in description.blocks[:2] if isinstance(block, Paragraph))
    table = pd.DataFrame({"file": map(str, paths)})
    return Reported(title="Report", table=table, notes=answer, findings=findings, folder=folder, paths=paths)


def _report_paths(folder: Path, formats: list[str]) -> tuple[Path, ...]:
    return tuple(folder / f"report.{ending}" for ending in formats)


def _checked_formats(to: str | Sequence[str]) -> list[str]:
    """Reads the formats that were asked for, each once."""
    if isinstance(to, str):
        to = to.split(",")
    formats = [name.strip().lower() for name in to]
    for name in formats or [""]:
        if name not in FORMATS:
            raise InputError(f"there is no format '{name}'. {nearest(name, FORMATS)}", argument="to")
    return list(dict.fromkeys(formats))


def _draw_figures(description: Report, workers: Workers) -> dict[str, Image]:
    """Draws every figure on this machine, even if a cluster did the fitting. The images are by name."""
    figures = [block for block in description.blocks if isinstance(block, Figure)]
    local_workers = Workers(workers.jobs, None, workers.progress)
    return {figures[index].name: image for index, image in local_workers.run(figures)}


def _files(description: Report, images: dict[str, Image], formats: list[str]) -> dict[str, bytes]:
    """Makes the content of each file, by its path within the report's folder."""
    files = {}
    for ending, write in FORMATS.items():
        if ending in formats:
            files[f"report.{ending}"] = write(description, images)
    for name, image in images.items():
        files[f"figures/{name}.png"] = image.png
        files[f"figures/{name}.svg"] = image.svg
    return files
