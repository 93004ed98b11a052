"""Draws planned figures. Their pictures are kept with the run, so that only those that have changed are drawn again."""

import hashlib
import io
import pickle
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import matplotlib

from extractml.config.figures import FiguresSpec
from extractml.errors import InputError
from extractml.figures.encoding import RASTER_FORMATS, encoded
from extractml.figures.fonts import font_chain, installed_fonts, letters_without_font, quiet_fonts
from extractml.figures.page import MM_PER_INCH, Page
from extractml.plots.inputs import PlotInputs
from extractml.plots.plot import Plot
from extractml.storage.identity import digest
from extractml.storage.kept_files import keep_file, kept_file
from extractml.storage.run import Run
from extractml.version import __version__
from extractml.workers import Workers


@dataclass(frozen=True)
class Image:
    """A figure that has been drawn."""

    files: dict[str, bytes]  # by format
    inches: float  # its width
    missing_letters: str = ""  # those that no font could draw


@dataclass(frozen=True)
class DrawingJob:
    """The drawing of one figure, which any process can do."""

    page: Page
    spec: FiguresSpec
    formats: tuple[str, ...]

    # What `Workers` asks of a piece of work.
    kind = "figure"
    heavy = False

    @property
    def size(self) -> int:
        return len(self.page.panels)

    @property
    def millimetres(self) -> float:
        return self.spec.width or self.page.usual_width

    def __call__(self) -> Image:
        with quiet_fonts():
            canvas = self.page.drawn(self.millimetres, self.spec.font)
            missing = letters_without_font(canvas.text, self.spec.font)
        return Image(encoded(canvas, self.formats, self.spec.dpi), self.millimetres / MM_PER_INCH, missing)

    def key(self) -> bytes:
        """A digest of all that decides its pixels."""
        stream = io.BytesIO()
        pickler = pickle.Pickler(stream, protocol=4)  # only hashed, and never loaded
        pickler.fast = True  # equal values give equal bytes, whether or not they are the same object
        fonts = installed_fonts(font_chain(self.spec.font))
        pickler.dump((__version__, matplotlib.__version__, fonts, self.spec.dpi, self.millimetres, self.page))
        return hashlib.sha256(stream.getvalue()).digest()


def render(plots: Sequence[Plot], inputs: PlotInputs, formats: Collection[str]) -> dict[str, Image]:
    """Draws figures as `report.figures` says, on this machine even if a cluster did the fitting.

    Args:
        plots: The figures, each with a name of its own.
        inputs: The run that keeps the pictures, and the workers.
        formats: Out of png, tif, svg, pdf and eps.

    Returns:
        The images by name.
    """
    spec = inputs.figure_spec
    try:
        return _rendered(plots, inputs, DrawingJob(Page(()), spec, tuple(dict.fromkeys(formats))))
    except InputError as error:
        if error.argument not in ("font", "dpi"):
            raise
        key = f"report.figures.{error.argument}"
        raise InputError(f"{key}: {str(error).partition(': ')[2]}", key=key) from None


def _rendered(plots: Sequence[Plot], inputs: PlotInputs, blank: DrawingJob) -> dict[str, Image]:
    images = {}
    pending = []
    for plot in plots:
        job = replace(blank, page=plot.drawing)
        key = job.key()
        kept = _kept_pictures(inputs.run, plot.name, key, job.formats)
        images[plot.name] = Image(kept, job.millimetres / MM_PER_INCH)
        lacking = tuple(name for name in job.formats if name not in kept)
        if lacking:
            pending.append((plot.name, key, replace(job, formats=lacking)))
    workers = Workers(inputs.workers.jobs, None, inputs.workers.progress)
    for index, image in workers.run([job for _, _, job in pending]):
        name, key, _ = pending[index]
        images[name] = replace(image, files=images[name].files | image.files)
        if not image.missing_letters:  # or the finding about them would be lost
            _keep_pictures(inputs.run, name, key, image)
    return images


def _kept_pictures(run: Run, name: str, key: bytes, formats: Collection[str]) -> dict[str, bytes]:
    """Only pictures are taken from a run. It may be someone else's, and the other formats can hold programs."""
    kept = {each: kept_file(run, _stored_name(name, each), key) for each in formats if each in RASTER_FORMATS}
    return {each: content for each, content in kept.items() if content is not None}


def _keep_pictures(run: Run, name: str, key: bytes, image: Image) -> None:
    for each, content in image.files.items():
        if each in RASTER_FORMATS:
            keep_file(run, _stored_name(name, each), key, content)


def _stored_name(name: str, file_format: str) -> str:
    return f"figures/{digest(name, file_format)[:16]}"
