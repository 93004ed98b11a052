"""`report`: from a table to the results section of a paper."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Unpack

import pandas as pd

from extractml.api.included import included_steps
from extractml.api.result import Result
from extractml.api.study_files import study_files
from extractml.errors import InputError, argument_named, nearest
from extractml.figures.fonts import font_findings
from extractml.fitting.open_study import StudyOptions, StudySource, open_study, workers_of
from extractml.outputs import refuse_inputs
from extractml.plots.rendering import render
from extractml.reporting.contents import Report, describe
from extractml.reporting.folder import write_folder
from extractml.reporting.formats import FILES, Images, file_contents
from extractml.reporting.included.drawing import LabPlot
from extractml.reporting.inputs import ReportInputs
from extractml.results.model_choice import choose_models
from extractml.text import file_stem
from extractml.threads import one_thread
from extractml.typeset.blocks import Figure, Heading, Paragraph


@dataclass(frozen=True, kw_only=True)
class Reported(Result):
    """What `report` wrote. Its `notes` are the report's opening answer.

    Attributes:
        folder: The folder of the report and its `figures/`.
        paths: The report in each format that was asked for, such as report.html, and then supplement.docx.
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
    """Writes a study's report: the answer, and the methods and results of a paper with their supplement.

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
    included = included_steps(study, run, options.get("overrides", ()))
    refuse_inputs(paths, [*inputs, *included.files])
    with one_thread():
        report_inputs = ReportInputs(run, choose_models(run, model)[0], workers_of(options), included=included.steps)
        description = describe(report_inputs)
    figure_formats = run.config.report.figures.formats
    images = _drawn(description, report_inputs, tuple(dict.fromkeys(["png", *figure_formats])))
    kept = tuple(write_folder(folder, _files(description, images, formats, figure_formats), force))
    missing_letters = "".join(image.missing_letters for image in images.values())
    findings = (*run.notices, *kept, *included.findings, *font_findings(missing_letters))
    table = pd.DataFrame({"file": map(str, paths)})
    notes = _opening_answer(description)
    return Reported(title="Report", table=table, notes=notes, findings=findings, folder=folder, paths=paths)


def _drawn(description: Report, inputs: ReportInputs, formats: Sequence[str]) -> Images:
    """Draws every figure: the study's own, and those of the lab steps."""
    figures = [block for block in description.blocks if isinstance(block, Figure)]
    images = render([figure.plot for figure in figures if not isinstance(figure.plot, LabPlot)], inputs, formats)
    for figure in figures:
        if isinstance(figure.plot, LabPlot):
            images[figure.name] = figure.plot.rendered(inputs.figure_spec, formats)
    return images


def _report_paths(folder: Path, formats: list[str]) -> tuple[Path, ...]:
    """Each format's main file, in the order asked for, and then the supplement."""
    main = [FILES[ending][0] for ending in formats]
    others = [name for ending in formats for name in FILES[ending][1:]]
    return tuple(folder / name for name in main + others)


def _opening_answer(description: Report) -> tuple[str, ...]:
    """The paragraphs below the first heading."""
    opening = takewhile(lambda block: not isinstance(block, Heading), description.blocks[1:])
    return tuple(str(block.text).replace("\u00a0", " ") for block in opening if isinstance(block, Paragraph))


def _checked_formats(to: str | Sequence[str]) -> list[str]:
    """Reads the formats that were asked for, each once."""
    if isinstance(to, str):
        to = to.split(",")
    formats = [name.strip().lower() for name in to]
    for name in formats or [""]:
        if name not in FILES:
            raise InputError(f"there is no format '{name}'. {nearest(name, FILES)}", argument="to")
    return list(dict.fromkeys(formats))


def _files(description: Report, images: Images, formats: list[str], figure_formats: Sequence[str]) -> dict[str, bytes]:
    """Makes the content of each file, by its path within the report's folder."""
    files: dict[str, bytes] = {}
    for ending in formats:
        files |= file_contents(ending, description, images)
    for name, image in images.items():
        for ending in figure_formats:
            files[f"figures/{name}.{ending}"] = image.files[ending]
    return files
