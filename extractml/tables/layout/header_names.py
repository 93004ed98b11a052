"""What a column's header says, and which column a name finds."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from extractml.tables.cells.units import is_unit, known_unit, units_conflict

_LONGEST = 200

TAG = re.compile(r"(?i)[xyzr]_?[\d₀-₉]{1,2}|(?:factor|response|component) ?\d{1,2}|(?-i:[A-HJXY])")
_LEADING_TAG = re.compile(
    rf"(?i)({TAG.pattern[4:]})(?: ?[:=] ?|[.,] | [-–] |-(?=(?-i:[A-Z][a-z]))|(?<=[\d₀-₉])[ ,_-]+)(?=[^\W\d])"
)
_TRAILING_TAG = re.compile(r"(?i)[ ,]+([xy][\d₀-₉]{1,2})$")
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


@dataclass(frozen=True)
class Header:
    text: str
    parts: tuple[str, ...] = ()  # its cells, where the header has several rows

    @cached_property
    def _pieces(self) -> tuple[str, str | None, str | None]:
        text, unit, tag = _MEAN_AND_SD.sub("", self.text[:_LONGEST]), None, None
        text = re.sub(r"(?<=[)\]]) ?[a-e¹²³]$", "", text)  # a footnote's mark
        notes = [note.strip(" ,") for note in _BRACKETS.findall(text)]
        bare = " ".join(_BRACKETS.sub(" ", text).split()).strip("*†/, ")
        if TAG.fullmatch(bare) and notes and not is_unit(notes[0]) and not DERIVED.search(notes[0]):
            return *Header(f"{notes[0]} {' '.join(f'({note})' for note in notes[1:])}")._pieces[:2], bare
        for note in [piece.strip() for whole in notes for piece in re.split("[,;] ", whole)]:
            if TAG.fullmatch(note) and not (note == "C" and "temp" in bare.lower()):
                tag = note
            elif is_unit(note) or ("/" in note and not unit):
                unit = unit if unit and is_unit(unit) else note
        if found := _LEADING_TAG.match(bare) or _TRAILING_TAG.search(bare):
            tag, bare = found[1], bare[: found.start()] + bare[found.end() :]
        stem, trailing = _without_unit(bare) if not unit or bare.endswith("%") else (bare, None)
        return MEASURED.sub("", stem).strip(" _.,-") or stem or text, trailing or unit, tag

    @property
    def stem(self) -> str:
        """The header without its unit, tag and notes."""
        return self._pieces[0]

    @property
    def unit(self) -> str | None:
        return self._pieces[1]

    @property
    def tag(self) -> str | None:
        return self._pieces[2]

    @property
    def derived(self) -> bool:
        return DERIVED.search(_MEAN_AND_SD.sub("", self.text[:_LONGEST])) is not None


def _without_unit(text: str) -> tuple[str, str | None]:
    """Splits `Time/min`, `Ethanol %`, `TPC, mg GAE/g` and `ratio_ml_g`."""
    for gap in re.finditer(r"[ ,/_]+|(?=[%°])", text):
        stem, rest = text[: gap.start()], text[gap.end() :]
        words = [known_unit(word) for word in rest.split("_")]
        # Vitamin C is no temperature, and neither is a lone capital likely to be a unit.
        letter = len(rest) == 1 and rest.isalpha() and not (rest.islower() or rest in "WM")
        if not stem or ((letter or rest in ("c", "k", "d", "n")) and "temp" not in stem.lower()):
            continue
        if "_" not in rest and is_unit(rest):
            return stem, (rest if rest in ("M", "mM") else "M" if rest == "m" else known_unit(rest)) or rest
        if 2 <= len(words) <= 3 and words[0] and words[-1]:
            return stem, " ".join([words[0], *map(str.upper, rest.split("_")[1:-1])]) + f"/{words[-1]}"
    return text, None


@lru_cache(maxsize=4096)
def key_of(text: str) -> str:
    """Text without its case, accents, spacing and punctuation."""
    letters = unicodedata.normalize("NFKD", text[:_LONGEST].replace("%", "pct").casefold()).replace("μ", "u")
    return "".join(filter(str.isalnum, letters))


def matches(name: str, headers: Sequence[Header]) -> list[int]:
    """The columns that a name fits best: one, if all is well."""
    wanted = Header(name)
    ranks = [_rank(wanted, header) for header in headers]
    best = min((rank for rank in ranks if rank is not None), default=None)
    return [index for index, rank in enumerate(ranks) if rank is not None and rank == best]


def _rank(wanted: Header, header: Header) -> int | None:
    if wanted.text == header.text:
        return 0
    if not (key := key_of(wanted.text)):
        return None
    if key == key_of(header.text):
        return 1
    if header.derived and not wanted.derived:
        return None
    stem = key_of(header.stem)
    if key in (stem, stem + key_of(header.unit or ""), key_of(header.text.partition("(")[0])):
        return 2
    # A name with a unit of its own, as in time_min, finds `Time` but not `Time (h)`.
    plain = all(is_unit(note) for note in _BRACKETS.findall(wanted.text[:_LONGEST]))
    if plain and wanted.unit and key_of(wanted.stem) == stem and not _other_unit(wanted.unit, header.unit):
        return 3
    if any(_rank(wanted, Header(part)) is not None for part in header.parts):
        return 4
    return 5 if key == key_of(header.tag or "") else None


def _other_unit(one: str, other: str | None) -> bool:
    return other is not None and (units_conflict(one, other) or ("%" in one) != ("%" in other))
