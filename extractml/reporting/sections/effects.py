"""The report's section on what the factors do."""

from collections.abc import Iterator

import numpy as np

from extractml.errors import listing
from extractml.figures import fits
from extractml.figures.contours import contours
from extractml.figures.profiles import profiles
from extractml.figures.slices import Slices
from extractml.figures.surfaces import surfaces
from extractml.reporting.blocks import MOST_PANELS, Block, Figure, Table
from extractml.reporting.inputs import ReportInputs
from extractml.results.importance import METHOD, importance_summary
from extractml.text import file_stem

_MOST_PROFILES = 8  # of one response, which then fill two rows
_FIRST_PAGE_PANELS = 9  # where a response's pairs of factors need two figures


def effects(inputs: ReportInputs) -> Iterator[Block]:
    """Draws the predictions over pairs of factors and along each one, and ranks the factors by importance."""
    held = _held_factors_note(inputs.slices)
    yield from _surfaces_and_contours(inputs, held)
    yield _profiles(inputs, held)
    yield from _importance(inputs)


def _held_factors_note(slices: Slices) -> str:
    """Says, for a caption, where the factors are that a panel does not show."""
    spans = np.ptp(slices.x, axis=0)
    settings = [
        f"{factor.name} {factor.written(slices.point[column], spans[column])}"
        for column, factor in enumerate(slices.factors)
        if column not in slices.blend
    ]
    note = ""
    if settings and len(slices.factors) > 2:
        note = f"Factors that are not shown are held at {listing(settings)}."
    if len(slices.blend):
        note += " The blend keeps its total."
    return note


def _surfaces_and_contours(inputs: ReportInputs, held: str) -> Iterator[Figure]:
    """Draws each response over every pair of factors; in a brief report, over its first pair only."""
    if not inputs.ranked_pairs():
        return
    if inputs.brief:
        panels = [(plotted, inputs.ranked_pairs(response)[0]) for response, plotted in inputs.plotted.items()]
        caption = f"Each response over its two most important numeric factors. {held}"
        yield Figure("contours", caption, contours, (inputs.slices, panels[:MOST_PANELS]))
        return
    for number, (response, plotted) in enumerate(inputs.plotted.items(), 1):
        panels = [(plotted, pair) for pair in sorted(inputs.ranked_pairs(response))]
        pages = {"": panels}
        if len(panels) > MOST_PANELS:
            pages = {"": panels[:_FIRST_PAGE_PANELS], "-continued": panels[_FIRST_PAGE_PANELS:]}
        for kind, draw in {"surfaces": surfaces, "contours": contours}.items():
            caption = f"{kind.capitalize()} of {response}, by the model {inputs.choice.labels[response]}. {held}"
            for ending, page in pages.items():
                yield Figure(f"{kind}-{number}-{file_stem(response)}{ending}", caption, draw, (inputs.slices, page))


def _profiles(inputs: ReportInputs, held: str) -> Figure:
    """Draws each response along its most important factors."""
    count = _profiles_per_response(inputs)
    panels = []
    for response, plotted in inputs.plotted.items():
        columns = sorted(inputs.ranked_columns(response)[:count])
        panels += [(plotted, column) for column in columns]
    if count == len(inputs.slices.factors):
        which = "each factor"
    elif count == 1:
        which = "the most important factor"
    else:
        which = "the most important factors"
    caption = f"Predictions along {which}, with 95% prediction intervals; dotted outside the explored region. {held}"
    return Figure("profiles", caption, profiles, (inputs.slices, panels, _panels_per_row(count)))


def _profiles_per_response(inputs: ReportInputs) -> int:
    """Counts the profiles for which a page has room."""
    if inputs.brief:
        return 1
    most = _MOST_PROFILES if len(inputs.plotted) <= 2 else _MOST_PROFILES // 2
    return min(len(inputs.slices.factors), most)


def _panels_per_row(per_response: int) -> int:
    """Picks the row length that a response's profiles fill best."""
    if per_response == 2:
        return 2
    if per_response in (3, 5, 6):
        return 3
    return 4


def _importance(inputs: ReportInputs) -> Iterator[Block]:
    table = inputs.importance
    yield Table(
        "Importance", f"Importance of the factors. {METHOD}", importance_summary(table), table, appendix=inputs.brief
    )
    panels = {}
    for response in table["response"].unique():
        rows = table[table["response"] == response]
        if rows[["vsr", "sobol_total"]].notna().any(axis=None):
            panels[inputs.with_unit(response)] = rows
    if panels:
        caption = "Importance of the factors. Above the dashed line, the model predicts worse without the factor."
        yield Figure("importance", caption, fits.importance, (panels,))
