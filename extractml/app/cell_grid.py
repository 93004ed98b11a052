"""A table's raw cells, a page at a time, with the one that an error points at marked."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from typing import TYPE_CHECKING

from htmltools import Tag, TagChild, tags

from extractml.app import widgets as w
from extractml.app.visit import Visit, choose
from extractml.text import plain

if TYPE_CHECKING:
    import pandas as pd

FAULTY_CELL = "faulty-cell"  # its id

# Every designed study fits on one page, and a longer table is still drawn at once.
_ROWS_ON_A_PAGE = 100
_MOST_COLUMNS = 60

# More decimals than anyone types are a formula's. A cell in percent format is read with an exponent, as 4.5e+1%.
_UNWIELDY_NUMBER = re.compile(r"-?\d+\.\d{9,}(?:e[-+]\d+)?%?|-?\d(?:\.\d+)?e[-+]\d+%")
_SHOWN_DIGITS = 6


def as_shown(text: str) -> str:
    """A cell's text as a spreadsheet shows it, with a formula's result rounded."""
    if not _UNWIELDY_NUMBER.fullmatch(text):
        return text
    number, percent, _ = text.partition("%")
    return plain(float(number), _SHOWN_DIGITS) + percent


def cell_grid(
    visit: Visit,
    cells: "pd.DataFrame",
    *,
    fault: tuple[int | None, str | None] = (None, None),
    roles: Mapping[str, str] | None = None,
    left_out: Collection[int] = (),
    use_box: Callable[[int], TagChild] | None = None,
    content: Callable[[int, str, str], TagChild] | None = None,
) -> Tag:
    """Draws the cells.

    Args:
        visit: The tab, which remembers the page.
        cells: Text by data row and header.
        fault: The row and the header that an error names, either or both.
        roles: What to write under each header. A column that it lacks is greyed.
        left_out: The rows to strike through.
        use_box: Makes a row's tick box.
        content: Makes what a cell shows, from its row, header and text.
    """
    faulty_row, faulty_header = fault
    headers = list(cells.columns[:_MOST_COLUMNS])
    pages = [str(page) for page in range(math.ceil(len(cells) / _ROWS_ON_A_PAGE))]
    page = int(visit.chosen_among("page", pages, str(((faulty_row or 1) - 1) // _ROWS_ON_A_PAGE)))
    start = page * _ROWS_ON_A_PAGE

    def marked(tag: Tag, header: str, is_faulty: bool) -> Tag:
        if roles is not None and header not in roles:
            tag.add_class("unused")
        if is_faulty:
            tag.add_class("fault").attrs.update(id=FAULTY_CELL, tabindex="-1")
        return tag

    head = [tags.th("Use" if use_box else "", scope="col"), tags.th("Row", scope="col")]
    for header in headers:
        title = tags.th(header, (roles is not None and tags.small(roles.get(header, "not used"))) or None, scope="col")
        head.append(marked(title, header, not faulty_row and header == faulty_header))
    body = []
    for row, *texts in cells.iloc[start : start + _ROWS_ON_A_PAGE, :_MOST_COLUMNS].itertuples(name=None):
        number = tags.th(row, scope="row")
        if row == faulty_row and faulty_header not in headers:
            number = marked(number, "", True)
        line = [tags.td(use_box and use_box(row)), number]
        for header, text in zip(headers, texts, strict=True):
            shown = content(row, header, text) if content else as_shown(text)
            is_field = isinstance(shown, Tag) and shown.name == "input"
            cell = tags.td(shown, class_="entry" if is_field else None, data_key=header)
            if (row, header) == fault:
                cell.add_class("fault").append(tags.span(id=FAULTY_CELL, tabindex="-1"))
            line.append(marked(cell, header, False))
        body.append(tags.tr(line, class_="left-out" if row in left_out else None))
    table = tags.div(tags.table(tags.thead(tags.tr(head)), tags.tbody(body), class_="runs"), class_="scroll")
    return tags.div(table, _pager(page, len(pages), cells), class_="stack", data_key="cells")


def _pager(page: int, pages: int, cells: "pd.DataFrame") -> TagChild:
    parts: list[TagChild] = []
    if pages > 1:
        parts += [
            w.button("Earlier rows", choose, "page", str(page - 1), disabled=page == 0),
            w.button("Later rows", choose, "page", str(page + 1), disabled=page == pages - 1),
            w.hint(f"{len(cells):,} rows in all."),
        ]
    if cells.shape[1] > _MOST_COLUMNS:
        parts.append(w.hint(f"The first {_MOST_COLUMNS} of {cells.shape[1]:,} columns."))
    return w.row(parts)
