"""Draws planned figures. Their files are kept with the run, so that only those that have changed are drawn again."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from extractml.config.figures import FiguresSpec
from extractml.errors import InputError
from extractml.figures.drawing import DrawingJob, Image
from extractml.plots.inputs import PlotInputs
from extractml.plots.plot import Plot
from extractml.storage.identity import digest
from extractml.storage.kept_files import KeptFiles
from extractml.workers import Workers

__all__ = ["Image", "job_of", "render"]


def job_of(plot: Plot, spec: FiguresSpec, formats: Collection[str]) -> DrawingJob:
    """The job of drawing a figure with this look, in these formats."""
    return DrawingJob(plot.drawing, tuple(dict.fromkeys(formats)), spec.font, spec.dpi, spec.width)


def render(plots: Sequence[Plot], inputs: PlotInputs, formats: Collection[str]) -> dict[str, Image]:
    """Draws figures as `report.figures` says, on this machine even if a cluster did the fitting.

    Args:
        plots: The figures, each with a name of its own.
        inputs: The run that keeps the files, and the workers.
        formats: Out of png, tif, svg, pdf and eps.

    Returns:
        The images by name.
    """
    try:
        return _rendered({plot.name: job_of(plot, inputs.figure_spec, formats) for plot in plots}, inputs)
    except InputError as error:
        if error.argument not in ("font", "dpi"):
            raise
        key = f"report.figures.{error.argument}"
        raise InputError(f"{key}: {str(error).partition(': ')[2]}", key=key) from None


def _rendered(jobs: dict[str, DrawingJob], inputs: PlotInputs) -> dict[str, Image]:
    store = KeptFiles(inputs.run)
    keys = {name: job.key() for name, job in jobs.items()}
    images = {}
    pending = {}
    for name, job in jobs.items():
        found = {each: store.find(_stored_name(name, each), keys[name]) for each in job.formats}
        kept = {each: content for each, content in found.items() if content is not None}
        images[name] = Image(kept, job.inches)
        if len(kept) < len(found):
            pending[name] = replace(job, formats=tuple(each for each in found if each not in kept))
    workers = Workers(inputs.workers.jobs, None, inputs.workers.progress)
    for index, image in workers.run(list(pending.values()), "Drawing"):
        name = list(pending)[index]
        images[name] = replace(image, files=images[name].files | image.files)
        if image.missing_letters:  # it is drawn again each time, or the finding about them would be lost
            continue
        for each, content in image.files.items():
            store.keep(_stored_name(name, each), keys[name], content)
    return images


def _stored_name(name: str, file_format: str) -> str:
    return f"figures/{digest(name, file_format)[:16]}"
