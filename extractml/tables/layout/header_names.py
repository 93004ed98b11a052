"""What a column's header says, and which column a name finds."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from extractml.tables.syntax.units import is_unit, known_unit, units_conflict

_LONGEST = 200  # characters of a header that are looked at, so that the patterns stay quick

_CHINESE = "[\u4e00-\u9fff]"
# A symbol for a column, such as X1, A or Factor 2.
TAG = re.compile(r"(?i)[xyzr]_?[\d₀-₉]{1,2}|(?:factor|response|component) ?\d{1,2}|(?-i:[A-HJXY])")
_LEADING_TAG = re.compile(
    rf"(?i)({TAG.pattern[4:]})(?: ?[:=] ?|[.,] | [-–] |-(?=(?-i:[A-Z][a-z]))|(?<=[\d₀-₉])[ ,_-]+"
    rf"| (?=(?-i:[A-ZÁÉÍÓÚ][^\W\dA-Z]|pH))|[ -]?(?={_CHINESE}))(?=[^\W\d])"
)
_TRAILING_TAG = re.compile(
    rf"(?i)(?:[ ,]+(?=[xy][\d₀-₉])|(?<={_CHINESE}) ?)([xy][\d₀-₉]{{1,2}}|(?-i:(?<!维生素)[A-HY]))(?=$| ?/)"
)
_COLOUR_COORDINATE = re.compile(r"(?<!\S)(?:Δ?[Lab]|ΔE)\*$")  # the star of CIELAB's L* marks no footnote
_BRACKETS = re.compile(r"[(\[{]([^()\[\]{}]*(?:\([^()]*\)[^()\[\]{}]*)?)[)\]}]")

# Columns that stand beside a measurement, and must never be taken for it.
DERIVED = re.compile(
    r"(?i)(?<![^\W_])(?:pred(?:icted|iction)?|fitted|fits?|calc(?:ulated)?|estimated|resid(?:uals?)?(?! ?\w)|error"
    r"|s\.?d|r?sd|sem?|stdev|std[ ._]*dev|deviation|cv|letters?|coded|rsm|ann)(?![^\W_])"
)
MEASURED = re.compile(
    r"(?i)(?<![^\W_])(?:exp(?:erimental)?|obs(?:erved)?|actual|measured|uncoded|real|mean|average)"
    r"(?:[ _]values?)?(?![^\W_])"
)
_MEAN_AND_SD = re.compile(r"(?i)(?:mean ?)?± ?(?:s\.?d\.?|sem?)")


class _Meaning(NamedTuple):
    stem: str
    unit: str | None
    tag: str | None
    remarks: tuple[str, ...] = ()  # what else stands in brackets


class _Match(IntEnum):
    """How a name fits a header, the best way first."""

    EXACT = 0
    SPELLING = 1  # but for case, accents, spacing and punctuation
    STEM = 2
    STEM_WITH_OWN_UNIT = 3
    HEADER_ROW = 4  # one cell of a header of several rows
    TAG = 5


@dataclass(frozen=True)
class Header:
    """A column's header. `X1: Time (min)` has the tag X1, the stem Time and the unit min."""

    text: str
    parts: tuple[str, ...] = ()  # its cells, where the header has several rows
    title: str | None = None  # that stands above it and its neighbours, as TPC does above its replicates
    symbol: str | None = None  # from a row of its own; `tag` gives that or the one in the text
    condition: tuple[str, str] | None = None  # from a row of numbers above it, such as ("T (°C)", "40")
    stated_unit: str | None = None  # from a row of units, where even an unknown word is one

    @cached_property
    def _meaning(self) -> _Meaning:
        if self.condition:
            return _split_header(self.parts[0])
        meaning = _split_header(self.text)
        if meaning.unit is None and self.stated_unit in meaning.remarks:
            remarks = tuple(remark for remark in meaning.remarks if remark != self.stated_unit)
            return meaning._replace(unit=self.stated_unit, remarks=remarks)
        return meaning

    @property
    def stem(self) -> str:
        """The header without its unit, tag and notes."""
        return self._meaning.stem

    @property
    def unit(self) -> str | None:
        return self._meaning.unit

    @property
    def tag(self) -> str | None:
        return self._meaning.tag or self.symbol

    @property
    def label(self) -> str:
        """The header without its unit and tag, for display."""
        return " ".join([self.stem, *(f"({remark})" for remark in self._meaning.remarks)])

    @property
    def derived(self) -> bool:
        """Whether it names something calculated, such as a prediction or an SD."""
        return DERIVED.search(_MEAN_AND_SD.sub("", self.text[:_LONGEST])) is not None


@lru_cache(maxsize=4096)
def _split_header(text: str) -> _Meaning:
    """Splits a header into its stem, unit and tag."""
    text = _MEAN_AND_SD.sub("", text[:_LONGEST])
    text = re.sub(r"(?<=[)\]]) ?[a-e¹²³]$", "", text)  # a footnote's mark
    notes = [note.strip(" ,") for note in _BRACKETS.findall(text)]
    bare = " ".join(_BRACKETS.sub(" ", text).split()).strip("†/, ")
    if not _COLOUR_COORDINATE.search(bare):
        bare = bare.strip("*†/, ")
    if TAG.fullmatch(bare) and notes and not is_unit(notes[0]) and not DERIVED.search(notes[0]):
        # In `X1 (Time) (min)`, the first brackets hold the name.
        later_notes = " ".join(f"({note})" for note in notes[1:])
        return _split_header(f"{notes[0]} {later_notes}")._replace(tag=bare)

    unit, tag = _unit_and_tag(notes, bare)
    tagged = _LEADING_TAG.match(bare) or _TRAILING_TAG.search(bare)
    if tagged:
        tag = tagged[1]
        bare = bare[: tagged.start()] + bare[tagged.end() :]
    if not unit or bare.endswith("%"):
        bare, trailing_unit = _without_unit(bare)
        unit = trailing_unit or unit
    stem = MEASURED.sub("", bare).strip(" _.,-")
    pieces = [piece.strip() for note in notes for piece in re.split("[,;] ", note)]
    remarks = [piece for piece in pieces if piece and piece not in (unit, tag) and not is_unit(piece)]
    return _Meaning(stem or bare or text, unit, tag, tuple(remarks) if bare else ())


def _unit_and_tag(notes: list[str], name: str) -> tuple[str | None, str | None]:
    """Finds a unit and a tag in what a header has in brackets."""
    unit = None
    tag = None
    for note in notes:
        for piece in map(str.strip, re.split("[,;] ", note)):
            is_celsius = piece == "C" and "temp" in name.lower()
            if TAG.fullmatch(piece) and not is_celsius:
                tag = piece
            elif (is_unit(piece) and not (unit and is_unit(unit))) or ("/" in piece and not unit):
                unit = piece
    return unit, tag


def _without_unit(text: str) -> tuple[str, str | None]:
    """Splits the unit off `Time/min`, `Ethanol %`, `TPC, mg GAE/g` and `ratio_ml_g`."""
    for gap in re.finditer(r"[ ,/_]+|(?=[%°])", text):
        stem = text[: gap.start()]
        rest = text[gap.end() :]
        if not stem or (_is_part_of_name(rest) and "temp" not in stem.lower()):
            continue
        if "_" not in rest and is_unit(rest):
            return stem, _usual_spelling(rest)
        words = rest.split("_")
        numerator = known_unit(words[0])
        denominator = known_unit(words[-1])
        if 2 <= len(words) <= 3 and numerator and denominator:  # mg_gae_g is mg GAE/g
            return stem, " ".join([numerator, *map(str.upper, words[1:-1])]) + f"/{denominator}"
    return text, None


def _is_part_of_name(word: str) -> bool:
    """Whether a last word is seldom a unit: vitamin C is no temperature, and CP is crude protein."""
    if word in ("c", "k", "d", "n", "CP"):
        return True
    return len(word) == 1 and word.isalpha() and not word.islower() and word not in "WM"


def _usual_spelling(unit: str) -> str:
    """Spells a header's unit. There, M and mM are concentrations and no lengths."""
    if unit == "mM":
        return unit
    if unit in ("M", "m"):
        return "M"
    return known_unit(unit) or unit


@lru_cache(maxsize=4096)
def key_of(text: str) -> str:
    """Text without its case, accents, spacing and punctuation."""
    letters = unicodedata.normalize("NFKD", text[:_LONGEST].replace("%", "pct").casefold()).replace("μ", "u")
    return "".join(filter(str.isalnum, letters))


class HeaderIndex:
    """Finds columns by name. A name is tried only against the headers with a key of its own, as a table may be wide."""

    def __init__(self, headers: Iterable[tuple[int, Header]]) -> None:
        self._headers = dict(headers)
        self._places: dict[str, set[int]] = {}
        for place, header in self._headers.items():
            for key in _keys(header):
                self._places.setdefault(key, set()).add(place)

    def places(self, name: str) -> list[int]:
        """The places of the headers that a name fits best: one, if all is well."""
        wanted = Header(name)
        near = self._places.get(key_of(name), set()) | self._places.get(key_of(wanted.stem), set())
        fits = {place: _match(wanted, self._headers[place]) for place in sorted(near)}
        best = min((fit for fit in fits.values() if fit is not None), default=None)
        if best is None:
            return []
        return [place for place, fit in fits.items() if fit == best]

    def count_found(self, names: Iterable[str]) -> int:
        """Counts the names that fit some header."""
        return sum(bool(self.places(name)) for name in names)


def _keys(header: Header) -> set[str]:
    """Every key under which `_match` may find a header."""
    own = {key_of(header.text), *_stem_keys(header), key_of(header.tag or "")}
    return own.union(*(_keys(Header(part)) for part in header.parts))


def _stem_keys(header: Header) -> tuple[str, ...]:
    """The keys of a header's short forms."""
    stem = key_of(header.stem)
    return stem, key_of(header.label), stem + key_of(header.unit or ""), key_of(header.text.partition("(")[0])


def _match(wanted: Header, header: Header) -> _Match | None:
    """The best way in which a name fits a header, if any."""
    if wanted.text == header.text:
        return _Match.EXACT
    key = key_of(wanted.text)
    if not key:
        return None
    if key == key_of(header.text):
        return _Match.SPELLING
    if header.derived and not wanted.derived:
        return None
    stem = key_of(header.stem)
    if header.condition and key == stem:
        return _Match.HEADER_ROW
    if key in _stem_keys(header):
        return _Match.STEM
    # A name with a unit of its own, as in time_min, finds `Time` but not `Time (h)`.
    only_units = all(is_unit(note) for note in _BRACKETS.findall(wanted.text[:_LONGEST]))
    if only_units and wanted.unit and key_of(wanted.stem) == stem and not _other_unit(wanted.unit, header.unit):
        return _Match.STEM_WITH_OWN_UNIT
    if any(_match(wanted, Header(part)) is not None for part in header.parts):
        return _Match.HEADER_ROW
    if key == key_of(header.tag or ""):
        return _Match.TAG
    return None


def _other_unit(one: str, other: str | None) -> bool:
    return other is not None and (units_conflict(one, other) or ("%" in one) != ("%" in other))
