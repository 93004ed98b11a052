"""Tells a decimal mark from a thousands separator."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_FORMS = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+(?:[{mark}]\d+|\.)?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
        # Thousands in threes, or in the Indian way.
        rf"|[1-9](?:\d{{0,2}}(?:[{other}']\d{{3}})+|\d?(?:[{other}]\d\d)+[{other}]\d{{3}}(?<!\.\d{{3}}))(?:[{mark}]\d+)?)"
    )
    for mark, other in (".,", ",.")
}
_OTHER = {".": ",", ",": "."}


@dataclass(frozen=True)
class Decimals:
    """What is known of a file's decimal mark."""

    seen: frozenset[str] = frozenset()
    declared: str | None = None


def readings(token: str) -> dict[str, float]:
    """A number's value under each decimal mark that it fits."""
    token = token.replace(" ", "")
    return {
        mark: float(token.replace(_OTHER[mark], "").replace("'", "").replace(",", "."))
        for mark, form in _FORMS.items()
        if form.fullmatch(token)
    }


def marks_shown(options: Iterable[dict[str, float]]) -> frozenset[str]:
    """The decimal marks of those numbers that can be read in one way only."""
    return frozenset(mark for option in options if len(option) == 1 for mark in option)


def is_open(option: dict[str, float]) -> bool:
    return len(set(option.values())) > 1


def settle(options: dict[str, dict[str, float]], decimals: Decimals) -> str | None:
    """The decimal mark for a column's numbers like 1,234, from its other numbers or the file's. None if in doubt."""
    if decimals.declared:
        return decimals.declared
    doubtful = {token: option for token, option in options.items() if is_open(option)}
    written = {mark for token in doubtful for mark in ".," if mark in token}
    if len(written) != 1:
        return None
    mark, other = min(written), _OTHER[min(written)]
    known = marks_shown(options.values()) or decimals.seen or {"."}
    if known == {mark}:
        return mark
    if known != {other}:
        return None
    sure = {token: abs(min(option.values())) for token, option in options.items() if token not in doubtful}
    if any(mark in token for token in sure):  # as in 1.234,5
        return other
    # Points stray into decimal-comma files from instruments and papers, so there 1.234 proves nothing.
    if mark == "." or not (decimals.seen or marks_shown(options.values())):
        return None
    smallest = min(abs(option[other]) for option in doubtful.values())
    return other if not any(sure.values()) or smallest <= 30 * max(sure.values()) else None
