"""Tables of levels, which say what the codes of a design stand for, and the columns that they describe."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from extractml.tables.layout.header_names import TAG, Header, key_of
from extractml.tables.syntax.grammar import is_missing, is_number, leading_number
from extractml.tables.syntax.level_words import LEVEL_WORD, code_of, extreme_of, plain_word
from extractml.tables.syntax.units import is_unit

_LONGEST_SIDE = 40  # rows or columns; a larger table holds something else
_MOST_HEADER_LINES = 5  # titles and headers, down to the line of codes
_SHORTEST_ABBREVIATION = 3  # letters, as in Vol for Volume
_DESIGN_EXPERT_CODE = re.compile(r"^[+-]?[\d.,]+ ?(?:↔|=) ?")  # as in -1 ↔ 40.00
_SYMBOL = re.compile(rf"(?:{TAG.pattern[4:]}|(?-i:[K-N]))", re.IGNORECASE)


@dataclass(frozen=True)
class FactorLevels:
    """What a table of levels says of one factor."""

    label: str
    symbol: str | None
    unit: str | None
    cells: dict[float, str]  # the actual level, as written, for each code in rising order; ±α is ±infinity
    from_extremes: bool = False  # the table says Minimum and Maximum, which need not be -1 and +1
    where: str = ""  # the table's place, for messages

    @property
    def categorical(self) -> bool:
        return not all(map(is_number, self.cells.values()))


def levels_in(texts: np.ndarray) -> list[FactorLevels]:
    """Reads a rectangle of cells as a table of levels, with a row or a column for each factor. Empty if it is none."""
    if max(texts.shape) > _LONGEST_SIDE:
        return []
    for lines in (texts, texts.T):
        for index in range(min(_MOST_HEADER_LINES, len(lines) - 1)):
            factors = _factors_below(lines, index)
            if factors:
                return factors
    return []


def _factors_below(lines: np.ndarray, index: int) -> list[FactorLevels]:
    """Reads the factors below one line, if that is a line of codes."""
    codes = _codes_in(lines[index], code_of)
    from_extremes = not {-1, 1} <= set(codes.values()) and min(codes.values(), default=0) < 1
    if from_extremes:
        codes |= _codes_in(lines[index], extreme_of)
    if not _are_level_codes(list(codes.values()), lines[: index + 1, : max(codes, default=0) + 1]):
        return []
    body = [line for line in lines[index + 1 :] if sum(bool(line[place]) for place in codes) > 1]
    factors: list[FactorLevels] = []
    for line in body:
        cells = {code: _DESIGN_EXPERT_CODE.sub("", line[place]) for place, code in codes.items()}
        cells = {code: cells[code] for code in sorted(cells) if not is_missing(cells[code])}
        if [code_of(cell) for cell in cells.values()] == list(cells) and not factors and -1 in cells:
            continue  # the codes again, below Low and High
        factor = _described([cell for place, cell in enumerate(line) if place not in codes], cells)
        if factor and _are_levels(list(cells.values())):
            factors.append(replace(factor, from_extremes=from_extremes))
    has_numbers = any(not factor.categorical for factor in factors)
    if len(factors) > len(body) / 2 - 0.5 and has_numbers:
        return factors
    return []


def _codes_in(line: np.ndarray, code_of_cell: Callable[[str], float | None]) -> dict[int, float]:
    codes = {place: code_of_cell(cell) for place, cell in enumerate(line) if cell}
    known = {place: code for place, code in codes.items() if code is not None}
    if len(known) > 2 or "+" in line:
        # Among other codes, a dash only fills an empty cell.
        signs_only = "+" in line
        return {place: code for place, code in known.items() if signs_only or line[place] != "-"}
    return known


def _are_level_codes(codes: list[float], headers: np.ndarray) -> bool:
    """Whether these are the codes of a design, each once: around 0, or 1, 2, 3 where a header says Level."""
    if len(codes) < 2 or len(set(codes)) < len(codes):
        return False
    if -1 in codes and 1 in codes:
        return True
    says_level = any(re.search(LEVEL_WORD, plain_word(cell)) for cell in headers.ravel())
    return says_level and codes == list(range(1, len(codes) + 1))


def _are_levels(cells: list[str]) -> bool:
    """Whether cells are distinct labels, or numbers that are no codes themselves."""
    if len(cells) < 2 or len(set(cells)) < len(cells):
        return False
    numbers = [leading_number(cell) for cell in cells if is_number(cell)]
    return len(numbers) in (0, len(cells)) and not (-1 in numbers and 1 in numbers)


def _described(others: list[str], cells: dict[float, str]) -> FactorLevels | None:
    """Finds a factor's name, symbol and unit in the other cells of its line."""
    words = [cell for cell in others if not is_missing(cell) and not is_number(cell)]
    symbols = [word.strip("()") for word in words if _SYMBOL.fullmatch(word.strip("()"))]
    rest = [word for word in words if word.strip("()") not in symbols[:1]]
    names = [word for word in rest if not is_unit(word) and not _is_heading(word)]
    if not names and not symbols:
        return None
    header = Header(names[0] if names else symbols[0])
    units = [word.strip("()[]") for word in rest if is_unit(word)]
    symbol = symbols[0] if symbols else header.tag
    return FactorLevels(header.label, symbol, header.unit or next(iter(units), None), cells)


def _is_heading(word: str) -> bool:
    """Whether a cell is the title above all factors, which stands in the line of the first."""
    pattern = r"(?:independent)?(?:factors?|factores|fatores|variables?|variaveis|parameters?|因素)|table\d.*"
    return re.fullmatch(pattern, plain_word(word)) is not None


def levels_of_columns(headers: Sequence[Header], factors: Sequence[FactorLevels]) -> dict[int, FactorLevels]:
    """Finds the columns that one table of levels describes, by their names, else their symbols, else their order."""
    found: dict[int, FactorLevels] = {}
    for fits in (_is_spelled_alike, _has_name, _has_symbol, _abbreviates):
        free = [factor for factor in factors if fits is not _abbreviates or factor not in found.values()]
        for place, header in enumerate(headers):
            fitting = [factor for factor in free if header.text and fits(header, factor)]
            if len(fitting) == 1 and place not in found:
                found[place] = fitting[0]
    if found or any(factor.symbol for factor in factors):
        return found
    places = {key_of(header.text): place for place, header in enumerate(headers)}
    for symbols in ([f"x{number}" for number in range(1, 10)], list("abcdefghj")):
        used = [symbol for symbol in symbols if symbol in places]
        if used == symbols[: len(factors)]:
            return {places[symbol]: factor for symbol, factor in zip(used, factors, strict=False)}
    return {}


def _is_spelled_alike(header: Header, factor: FactorLevels) -> bool:
    """Whether the names agree even in case, which tells T from t."""
    return header.label == factor.label


def _has_name(header: Header, factor: FactorLevels) -> bool:
    return key_of(header.stem) == key_of(Header(factor.label).stem)


def _has_symbol(header: Header, factor: FactorLevels) -> bool:
    """Whether a column has the factor's symbol, and no name that says otherwise."""
    if factor.symbol is None or key_of(factor.symbol) not in (key_of(header.stem), key_of(header.tag or "")):
        return False
    is_unnamed = key_of(header.stem) == key_of(factor.symbol) or factor.label == factor.symbol
    return is_unnamed or _abbreviates(header, factor)


def _abbreviates(header: Header, factor: FactorLevels) -> bool:
    """Whether one name is short for the other, as `Temp.` is for `Extraction temperature`."""
    short, long = sorted((header.stem, factor.label), key=len)
    if not short.isascii() and len(short) > 1 and short in long:  # Chinese has no spaces
        return True
    words = [key_of(word) for word in re.findall(r"[^\W_]+", short)]
    long_words = [key_of(word) for word in re.findall(r"[^\W_]+", long)]
    begins_words = all(any(other.startswith(word) for other in long_words) for word in words)
    return begins_words and len("".join(words)) >= _SHORTEST_ABBREVIATION
