"""A lab table's headers and labels, as a paper prints them."""

import re

from extractml.tables.layout.header_names import Header
from extractml.typeset.labels import as_heading, mid_sentence, quantity_text, unit_text, with_formulas
from extractml.typeset.spans import Rich, Text, rich

_SPECIES = re.compile(r"[A-Z][a-z]+ [a-z]{2,}(?:a|ae|ale|are|ans|ens|ii|is|um|us)\b")  # Moringa oleifera


def label_of(header: str) -> str:
    """A header without its unit: "TPC" for `tpc_mg_gae_g`."""
    return with_formulas(as_heading(Header(header).label.lstrip("% ") or header))


def in_sentence(header: str) -> str:
    """The same, as it stands inside a sentence."""
    return mid_sentence(label_of(header))


def name_in_sentence(name: str) -> str:
    """A sample's or a level's name inside a sentence: "ethanol extract", but "Moringa oleifera"."""
    if _SPECIES.match(name):
        return name
    return mid_sentence(name)


def unit_of(header: str, unit: str | None = None) -> Rich:
    """The unit that is known for a column, or else that in its header."""
    return unit_text(unit or Header(header).unit)


def with_its_unit(header: str, unit: str | None = None) -> Rich:
    """The label with its unit in brackets, if it has one."""
    if unit_of(header, unit):
        return rich(label_of(header), " (", unit_of(header, unit), ")")
    return rich(label_of(header))


def quantity(value: Text, header: str, unit: str | None = None) -> Rich:
    """A written value with its column's unit."""
    return quantity_text(value, unit_of(header, unit))
