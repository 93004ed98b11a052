"""`plot`: one figure, or the numbers behind it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack, get_args

import pandas as pd
from pydantic import ValidationError

from extractml.api.result import Result
from extractml.api.study_files import study_files
from extractml.config.figures import FigureFormat, FiguresSpec
from extractml.errors import InputError, listing, nearest
from extractml.export.saving import save_tables
from extractml.figures.fonts import font_chain, font_findings
from extractml.findings import Finding
from extractml.fitting.open_study import StudyOptions, StudySource, open_study, workers_of
from extractml.outputs import guarding, write
from extractml.plots.inputs import PlotInputs
from extractml.plots.plot import NothingToPlot, Plot, Request
from extractml.plots.registry import KINDS
from extractml.plots.rendering import job_of
from extractml.results.model_choice import choose_models, pairs_of
from extractml.stages import stage
from extractml.storage.run import Run
from extractml.threads import one_thread

_TABLE_FORMATS = ("csv", "xlsx")
# What each option takes, for when it is given something else.
_EXPECTED = {
    "font": "a font's name",
    "dpi": "a whole number from 50 to 1200",
    "width": "millimetres, from 50 to 400",
    "hold": "centre, optimum, or factors with their values",
    "view": "two angles in degrees: the elevation, from 5 to 80, and the azimuth, from -360 to 360",
    "whole_range": "true or false",
}


@dataclass(frozen=True, kw_only=True)
class Plotted(Result):
    """What `plot` drew. Its `table` holds the numbers behind the figure.

    Attributes:
        caption: What the figure shows, with its model and the levels at which other factors are held.
        path: The file that was written, if any.
    """

    caption: str
    path: Path | None


def plot(
    study: StudySource,
    kind: str,
    output: str | os.PathLike[str] | None = None,
    response: str | Sequence[str] | None = None,
    model: str | None = None,
    x: str | None = None,
    y: str | None = None,
    hold: str | Mapping[str, float | str] | None = None,
    view: tuple[float, float] | None = None,
    whole_range: bool | None = None,
    font: str | None = None,
    dpi: int | None = None,
    width: float | None = None,
    force: bool = False,
    **options: Unpack[StudyOptions],
) -> Plotted:
    """Draws one figure for a journal, or writes the numbers behind it. The config's `report.figures` sets the defaults.

    Args:
        study: A config file, a `Study`, or a run or its folder. It is fitted first if it has no run yet.
        kind: `surface`, `contour`, `overlay`, `profiles`, `predicted`, `residuals`, `pareto`, or another in the manual.
        output: A .png, .tif, .svg, .pdf or .eps file for the figure, or a .csv or .xlsx file for its numbers.
        response: One response, or a list. Default: all, in one figure.
        model: A model's label, `best` or `all`. Default: what the config's `optimize.model` says.
        x: The factor that runs across.
        y: The factor that runs up.
        hold: Where the other factors are: `centre`, `optimum`, or values as in `{"time": 30}`, with the rest at the
            centre.
        view: A surface's elevation and azimuth, in degrees.
        whole_range: Draw each factor over all its levels, and not only from coded −1 to +1.
        font: The typeface.
        dpi: The resolution of a PNG or TIFF file.
        width: In millimetres.
        force: Replace a file that is not an unedited result of `plot`.
        **options: `runs_dir`, `overrides`, `seed`, `jobs`, `scheduler` and `progress`, as for `fit`.

    Returns:
        A `Plotted`, with the caption, and the figure's numbers as its `table`.

    Raises:
        InputError: If an argument is wrong, the study cannot have this figure, or the file may not be replaced.
    """
    if not isinstance(kind, str) or kind not in KINDS:
        raise InputError(f"There is no figure '{kind}'. The kinds are: {listing(KINDS, most=len(KINDS))}.")
    path = None if output is None else Path(output)
    file_format = None if path is None else _format_of(path)
    _refuse_unheeded(kind, {"x": x, "y": y, "hold": hold, "view": view, "whole_range": whole_range}, response)
    given = _checked({"hold": hold, "view": view, "whole_range": whole_range, "font": font, "dpi": dpi, "width": width})
    request = Request(x=x, y=y, hold=given.get("hold"), view=given.get("view"), whole_range=given.get("whole_range"))
    with guarding("plot", [path], force, study_files(study, options.get("overrides", ()))):
        run = open_study(study, **options)
        with one_thread():
            choices = choose_models(run, model)
            request = replace(request, summary=True, responses=_responses(run, response, pairs_of(choices)))
            if model == "all":
                request = replace(request, models=_by_response(run, pairs_of(choices)))
                choices = choose_models(run, "best")
            figure = _planned(PlotInputs(run, choices[0], workers_of(options)), kind, request)
            table = figure.numbers()
        findings: tuple[Finding, ...] = ()
        if path is not None and file_format is not None:
            findings = _save(figure, table, run.config.report.figures.model_copy(update=given), path, file_format)
    return Plotted(
        title=kind.capitalize(),
        table=table,
        notes=(figure.caption,),
        findings=(*run.notices, *findings),
        caption=figure.caption,
        path=path,
    )


def _format_of(path: Path) -> str:
    ending = path.suffix.lower().removeprefix(".").replace("tiff", "tif")
    if ending not in (*get_args(FigureFormat), *_TABLE_FORMATS):
        raise InputError(
            f"{path}: end its name in .png, .tif, .svg, .pdf or .eps for the figure, or .csv or .xlsx for its numbers.",
            argument="output",
        )
    return ending


def _refuse_unheeded(kind: str, arguments: dict[str, object], response: object) -> None:
    """Refuses an argument that would silently change nothing."""
    for name, value in arguments.items():
        if value is not None and name not in KINDS[kind].options:
            kinds = [each for each in KINDS if name in KINDS[each].options]
            raise InputError(f"it does not apply to {kind}, only to {listing(kinds)}.", argument=name)
    if response and not KINDS[kind].is_by_response:
        raise InputError(f"{kind} shows the goals on all the responses together.", argument="response")


def _checked(arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments that were given, checked as the keys of `report.figures` are."""
    given = {}
    for name, value in arguments.items():
        if value is None:
            continue
        try:
            given[name] = getattr(FiguresSpec.model_validate({name: value}), name)
        except ValidationError:
            raise InputError(f"give {_EXPECTED[name]}, not {value!r}.", argument=name) from None
    font_chain(given.get("font"))
    return given


def _responses(run: Run, asked: str | Sequence[str] | None, models: list[tuple[str, str]]) -> tuple[str, ...]:
    """Finds the responses by their names or labels."""
    if isinstance(asked, str):
        asked = [asked]
    names = {(each.label or each.name).casefold(): each.name for each in run.dataset.responses}
    names |= {name.casefold(): name for name in run.config.responses}
    found = []
    for typed in map(str, asked or ()):
        name = typed if typed in run.config.responses else names.get(typed.strip().casefold())
        if name is None:
            hint = nearest(typed, run.config.responses)
            raise InputError(f"there is no response '{typed}'. {hint}", argument="response")
        if name not in dict(models):
            raise InputError(f"the model has no fit for {name}.", argument="response")
        found.append(name)
    return tuple(dict.fromkeys(found))


def _by_response(run: Run, models: list[tuple[str, str]]) -> tuple[tuple[str, str], ...]:
    return tuple(sorted(models, key=lambda model: list(run.config.responses).index(model[0])))


def _planned(inputs: PlotInputs, kind: str, request: Request) -> Plot:
    try:
        return next(KINDS[kind].figures(inputs, request))
    except NothingToPlot as error:
        raise InputError(f"Cannot draw {kind}: {error}") from None


def _save(figure: Plot, table: pd.DataFrame, spec: FiguresSpec, path: Path, file_format: str) -> tuple[Finding, ...]:
    """Writes the figure or its numbers, and tells of letters that could not be drawn."""
    if file_format in _TABLE_FORMATS:
        save_tables({figure.name: table}, path)
        return ()
    with stage("Drawing"):
        image = job_of(figure, spec, [file_format])()
    write(path, image.files[file_format])
    return font_findings(image.missing_letters)
