"""Tells a decimal mark from a thousands separator."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

Readings: TypeAlias = dict[str, float]  # a number's value under each decimal mark that it fits

_FORMS = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+(?:[{mark}]\d+|\.)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
        # Thousands in threes, or in the Indian way.
        rf"|[1-9](?:\d{{0,2}}(?:[{other}']\d{{3}})+|\d?(?:[{other}]\d\d)+[{other}]\d{{3}}(?<!\.\d{{3}}))(?:[{mark}]\d+)?)"
    )
    for mark, other in (".,", ",.")
}
_OTHER = {".": ",", ",": "."}
# 1,234 is taken for a thousand and more only within this multiple of its column's largest sure number.
_WIDEST_JUMP = 30


@dataclass(frozen=True)
class Decimals:
    """What is known of a file's decimal mark."""

    seen: frozenset[str] = frozenset()  # the marks that its first rows show
    declared: str | None = None  # by `dataset.decimal`


def readings(token: str) -> Readings:
    """Reads a number under each decimal mark that it fits."""
    token = token.replace(" ", "")
    values = {}
    for mark, form in _FORMS.items():
        if form.fullmatch(token):
            ungrouped = token.replace(_OTHER[mark], "").replace("'", "")
            values[mark] = float(ungrouped.replace(",", "."))
    return values


def marks_shown(numbers: Iterable[Readings]) -> frozenset[str]:
    """The decimal marks of those numbers that can be read in one way only."""
    return frozenset(mark for number in numbers if len(number) == 1 for mark in number)


def is_ambiguous(number: Readings) -> bool:
    """Whether a number's value depends on the decimal mark, as that of 1,234 does."""
    return len(set(number.values())) > 1


def decimal_mark(numbers: dict[str, Readings], decimals: Decimals) -> str | None:
    """Chooses the decimal mark for a column's ambiguous numbers, by its others or the file's. None if in doubt."""
    if decimals.declared:
        return decimals.declared
    ambiguous = {token: number for token, number in numbers.items() if is_ambiguous(number)}
    written = {mark for token in ambiguous for mark in ".," if mark in token}
    if len(written) != 1:
        return None
    mark = written.pop()
    other = _OTHER[mark]
    shown = marks_shown(numbers.values()) or decimals.seen
    expected = shown or {"."}
    if expected == {mark}:
        return mark
    if expected != {other}:
        return None

    # The mark seems to group thousands, which needs more proof.
    sure = {token: abs(min(number.values())) for token, number in numbers.items() if token not in ambiguous}
    if any(mark in token for token in sure):  # as in 1.234,5
        return other
    # Points stray into decimal-comma files from instruments and papers, so there 1.234 proves nothing.
    if mark == "." or not shown:
        return None
    smallest = min(abs(number[other]) for number in ambiguous.values())
    if not any(sure.values()) or smallest <= _WIDEST_JUMP * max(sure.values()):
        return other
    return None
