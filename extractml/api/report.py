"""`report`: from a table to the results section of a paper."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import pandas as pd

from extractml.api.result import Result
from extractml.errors import InputError, nearest
from extractml.fitting.open_study import StudyOptions, StudySource, open_study, workers_of
from extractml.reporting.blocks import Figure, Paragraph
from extractml.reporting.contents import describe
from extractml.reporting.folder import write_folder
from extractml.reporting.formats import FORMATS
from extractml.reporting.inputs import ReportInputs
from extractml.results.model_choice import choose
from extractml.text import file_stem
from extractml.threads import one_thread
from extractml.workers import Workers


@dataclass(frozen=True, kw_only=True)
class Reported(Result):
    folder: Path
    paths: tuple[Path, ...]  # report.html and the like


def report(
    study: StudySource,
    model: str | None = None,
    to: str | Sequence[str] = ("html", "docx", "xlsx"),
    output: str | os.PathLike[str] | None = None,
    **options: Unpack[StudyOptions],
) -> Reported:
    """Writes the report and its `figures/` into the folder `output`, by default NAME-report."""
    kinds = [kind.strip().lower() for kind in (to.split(",") if isinstance(to, str) else to)]
    for kind in kinds or [""]:
        if kind not in FORMATS:
            raise InputError(f"--to: there is no format '{kind}'. {nearest(kind, FORMATS)}")
    if output is not None and Path(output).is_file():
        raise InputError(f"{output} is a file. -o takes the folder for the report's files.")
    run, workers = open_study(study, **options), workers_of(options)
    with one_thread():
        # The report sets all the models side by side anyway.
        description = describe(ReportInputs(run, choose(run, None if model == "all" else model)[0], workers))
    figures = [block for block in description.blocks if isinstance(block, Figure)]
    images = {figures[index].name: image for index, image in Workers(workers.jobs, None, workers.progress).run(figures)}
    files = {f"report.{kind}": draw(description, images) for kind, draw in FORMATS.items() if kind in kinds}
    for name, image in images.items():
        files |= {f"figures/{name}.png": image.png, f"figures/{name}.svg": image.svg}
    folder = Path(f"{file_stem(run.config.name)}-report" if output is None else output)
    findings = (*run.notices, *write_folder(folder, files))
    paths = tuple(folder / f"report.{kind}" for kind in dict.fromkeys(kinds))
    answer = tuple(block.text for block in description.blocks[:2] if isinstance(block, Paragraph))
    table = pd.DataFrame({"file": map(str, paths)})
    return Reported(title="Report", table=table, notes=answer, findings=findings, folder=folder, paths=paths)
