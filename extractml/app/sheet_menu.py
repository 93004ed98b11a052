"""The menu of a workbook's sheets."""

from functools import lru_cache
from pathlib import Path

from htmltools import Tag

from extractml.app import widgets as w
from extractml.app.folder import Stamp, stamp_of
from extractml.errors import InputError


def sheet_menu(table: Path, sheet: str | None, handler: w.Handler, *arguments: object) -> Tag | None:
    """The menu under its name, or None where there is nothing to choose."""
    titles = _titles(table, stamp_of(table))
    if len(titles) < 2 and not sheet:
        return None
    options = {"": "The one that fits"} | {title: title for title in titles}
    if sheet:
        options[sheet] = sheet  # it may be hidden, or have been renamed since
    return w.labelled(w.menu("Sheet of the workbook", options, sheet or "", handler, *arguments))


@lru_cache(maxsize=8)
def _titles(table: Path, stamp: Stamp) -> list[str]:
    from extractml.api.view_table import sheet_titles

    try:
        return [title.strip() for title in sheet_titles(table)]
    except InputError:
        return []  # reading the table will say what is wrong
