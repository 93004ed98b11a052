"""The one source of what tables, figures and sentences call factors, responses, terms, units and models."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from string import ascii_uppercase

from extractml.config.study import Config
from extractml.experiment.data import Factor
from extractml.experiment.dataset import Dataset, Response
from extractml.experiment.factor_scale import LINEAR, LOG
from extractml.tables.layout.header_names import Header
from extractml.typeset.numbers import MINUS
from extractml.typeset.spans import Rich, Text, italic, rich, sub, sup

# Words that a config writes in lower case, and a paper does not.
_CAPITALS = """
TPC TFC TAC TMA TSS TEAC DPPH ABTS FRAP ORAC CUPRAC GAE IC50 EC50 pH UAE MAE DES NADES HPLC
EE PDI PLGA PVA PEG EY TP TF TA AA CV COD BOD
RSM GP GPR ANN MLP BP BPNN GA FOA IFOA SVR SVM LM BR MLR CF FF RBF
"""
_SPELLINGS = {word.lower(): word for word in _CAPITALS.split()} | {"lssvm": "LS-SVM"}
# Only these get subscripts, as a name such as B12, X1 or N2 may be anything.
_FORMULAS = """
CO2 SO2 H2O H2O2 H2SO4 H3PO4 HNO3 NH3 NH4OH Na2CO3 NaHCO3 Na2SO4 Na2SO3 NaNO2 K2CO3 K2HPO4 KH2PO4 Na2HPO4 NaH2PO4
K2S2O8 KMnO4 CaCl2 CaCO3 MgCl2 MgSO4 AlCl3 FeCl3 FeSO4 CuSO4 ZnCl2 AgNO3 TiO2 SiO2 CHCl3 CH2Cl2 CH3OH C2H5OH CH3COOH
"""
_SPELLINGS |= {formula.lower(): formula for formula in _FORMULAS.split()}
_FORMULA = re.compile(rf"\b(?:{'|'.join(_FORMULAS.split())})\b")
_PROPER_NOUNS = ("Trolox", "Tween", "Span", "Folin", "Brix", "Soxhlet")
_UNIT_SPELLINGS = {"ml": "mL", "ul": "µL", "uL": "µL", "ug": "µg", "um": "µm", "uM": "µM", "umol": "µmol"}
_UNIT_SPELLINGS |= {"degC": "°C", "oC": "°C", "pct": "%", "μ": "µ"}
_POWER = re.compile(r"\^\(?([-−]?\d+)\)?|(?<=[A-Za-z])([-−][123])(?![\w.-])|(?:(?<=\bm)|(?<=\b[cdm]m))([23])\b")
_NUMBERED_SYMBOL = re.compile(r"([^\W\d_])_?([0-9₀-₉]+)")
_PLAIN_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")
_LETTERS = ascii_uppercase.replace("I", "")  # I is the identity in a design's defining relation


def with_formulas(text: str) -> str:
    """Gives well-known chemical formulas their subscripts: "CO₂ flow" for `CO2 flow`."""
    return _FORMULA.sub(lambda formula: str(sub(formula[0])), text)


def unit_text(unit: str | None) -> Rich:
    """Writes a unit with real powers and µ, as in µg mL⁻¹ for `ug ml-1`."""
    if unit == "C":
        return rich("°C")
    spelt = re.sub(r"[A-Za-z]+|μ", lambda word: _UNIT_SPELLINGS.get(word[0], word[0]), with_formulas(unit or ""))
    pieces: list[Text] = []
    start = 0
    for power in _POWER.finditer(spelt):
        exponent = power[1] or power[2] or power[3]
        pieces += [spelt[start : power.start()], sup(exponent.replace("-", MINUS))]
        start = power.end()
    return rich(*pieces, spelt[start:])


def model_name(label: str) -> str:
    """Writes a model's label as a paper does: RSM, GP, LS-SVM, GA-BPNN. One with capitals stays as typed."""
    if label != label.lower():
        return label
    return as_heading(label)


def as_heading(name: str) -> str:
    """Gives a name from a config or a header its capitals, and spaces for its underscores."""
    if " " not in name:
        name = name.replace("_", " ").strip() or name
    name = re.sub(r"[^\W_]+", lambda word: _SPELLINGS.get(word[0], word[0]), name)
    first_word = re.split(r"[\s-]", name)[0]
    if len(first_word) > 1 and first_word.islower() and first_word[0].isascii():  # not pH, p-coumaric or β-carotene
        return name[0].upper() + name[1:]
    return name


def mid_sentence(label: str) -> str:
    """Takes a label's capital away, unless it begins with an abbreviation or a proper noun."""
    if re.match(r"[A-Z][a-z]{2,}\b", label) and not label.startswith(_PROPER_NOUNS):
        return label[0].lower() + label[1:]
    return label


def quantity_text(value: Text, unit: Rich) -> Rich:
    """Writes a value with its unit: "40 min", "60%"."""
    if str(unit) in ("fraction", "-"):  # these say that the value has no unit
        return rich(value)
    if not unit or str(unit).startswith("%"):
        return rich(value, unit)
    return rich(value, "\u00a0", unit)


def symbol_text(symbol: str) -> Rich:
    """Sets a symbol in italics, with its number as a subscript."""
    numbered = _NUMBERED_SYMBOL.fullmatch(symbol)
    if numbered:
        return italic(numbered[1]) + sub(numbered[2].translate(_PLAIN_DIGITS))
    return italic(symbol)


@dataclass(frozen=True)
class Labels:
    """How one study's columns are shown. Each method takes the config's name of a factor or response."""

    config: Config
    dataset: Dataset

    def has(self, name: str) -> bool:
        """Whether this is the name of a factor or a response."""
        return name in self._columns

    def name(self, name: str) -> str:
        """The label without its unit, as it begins a heading: "Extraction time"."""
        return self._names[name]

    def in_sentence(self, name: str) -> str:
        """The label as it stands inside a sentence: "extraction time", but "TPC"."""
        return mid_sentence(self.name(name))

    def unit(self, name: str) -> Rich:
        """The unit; empty if there is none, or if the factor has only coded levels."""
        column = self._columns[name]
        if isinstance(column, Factor) and column.only_coded:
            return rich()
        return unit_text(column.unit)

    def with_unit(self, name: str) -> Rich:
        """The label with its unit, for an axis or a header: "Extraction time (min)"."""
        return self.name(name) + self.bracketed_unit(name)

    def bracketed_unit(self, name: str) -> Rich:
        """What follows a label or symbol: " (min)", " (coded)", or nothing if the label shows the unit already."""
        column = self._columns[name]
        if isinstance(column, Factor) and column.only_coded:
            return rich(" (coded)")
        in_brackets = re.split(r"[()\[\]]", self.name(name))[1:]
        if not column.unit or column.unit in in_brackets or str(self.unit(name)) in in_brackets:
            return rich()
        return rich(" (", self.unit(name), ")")

    def quantity(self, name: str, value: Text) -> Rich:
        """A written value with its unit: "40 min", "60%"."""
        return quantity_text(value, self.unit(name))

    def symbol(self, name: str) -> Rich:
        """A factor's X₁ or A, or a response's Y₁ (Y if it is the only one)."""
        return symbol_text(self._symbols[name])

    def model(self, label: str) -> str:
        """The name of the model with this label."""
        name = model_name(label)
        if [model_name(other) for other in self.config.models].count(name) > 1:
            return label
        return name

    def term(self, stored: str, actual: bool = False) -> Rich:
        """Writes a term of a run's tables with symbols: X₁X₂ for `a:b`, X₁² for `a^2`.

        Args:
            stored: The term's name. Anything else, such as `lack of fit`, is only given its capital.
            actual: Whether the symbols stand for actual values, so that a factor's ln or reciprocal is shown.
        """
        parts = self.term_parts(stored)
        if not parts:
            return rich(stored[:1].upper() + stored[1:])
        pieces: list[Text] = []
        for factor, level, power in parts:
            pieces.append(self._on_scale(factor) if actual else self.symbol(factor.name))
            if level:
                pieces.append(f"[{level}]")
            if power > 1:
                pieces.append(sup(str(power)))
        return rich(*pieces)

    def term_parts(self, stored: str) -> list[tuple[Factor, str, int]]:
        """Reads a stored term into each factor with its level and power. Empty if it is no term."""
        parts = []
        rest = stored
        while rest:
            found = self._term_part.match(rest)
            if not found:
                return []
            parts.append((*self._term_words[found[1]], int(found[2] or 1)))
            rest = rest[found.end() :]
        return parts

    @cached_property
    def _names(self) -> dict[str, str]:
        """Where two columns have one label, their units tell them apart, or else their names in the config."""
        names = {name: with_formulas(self._own_label(name)) for name in self._columns}
        uses = Counter(names.values())
        for name, column in self._columns.items():
            if uses[names[name]] > 1 and column.unit:
                names[name] += f" ({unit_text(column.unit)})"
        uses = Counter(names.values())
        return {name: label if uses[label] == 1 else name for name, label in names.items()}

    def _own_label(self, name: str) -> str:
        spec = self.config.factors.get(name) or self.config.responses[name]
        if spec.label:
            return spec.label
        is_written_for_readers = not re.fullmatch(r"[a-z0-9_]+", name)
        if spec.column and is_written_for_readers:
            return name
        column = self._columns[name]
        if column.label:
            return as_heading(column.label)
        # Older runs have no labels. A name such as time_min ends in its unit, which is shown apart.
        header = Header(name)
        return as_heading(header.label if column.unit and header.unit else name)

    def _on_scale(self, factor: Factor) -> Rich:
        symbol = self.symbol(factor.name)
        if factor.scale == LINEAR:
            return symbol
        return rich("(ln " if factor.scale == LOG else "(1/", symbol, ")")

    @cached_property
    def _term_words(self) -> dict[str, tuple[Factor, str]]:
        """Each way in which a stored term names a factor, with the level if it names one."""
        words = {}
        for factor in self.dataset.factors:
            for word in (factor.name_on_scale(), f"({factor.name_on_scale()})", factor.name):
                words[word] = (factor, "")
            for level in factor.levels:
                words[f"{factor.name}[{level}]"] = (factor, level)
        return words

    @cached_property
    def _term_part(self) -> re.Pattern[str]:
        words = "|".join(map(re.escape, sorted(self._term_words, key=len, reverse=True)))
        return re.compile(rf"({words})(?:\^(\d))?(?::|\Z)")

    @cached_property
    def _columns(self) -> dict[str, Factor | Response]:
        columns: list[Factor | Response] = [*self.dataset.factors, *self.dataset.responses]
        return {column.name: column for column in columns}

    @cached_property
    def _symbols(self) -> dict[str, str]:
        """Gives each column a symbol of its own: the config's, else the table's, else the one for its position."""
        factors = self.dataset.factors
        style = self.config.report.symbols
        symbols = {name: spec.symbol for name, spec in self.config.factors.items() if spec.symbol}
        if style is None:
            uses = Counter(factor.symbol for factor in factors)
            symbols |= {factor.name: factor.symbol for factor in factors if factor.symbol and uses[factor.symbol] == 1}
            style = "A" if symbols and set(symbols.values()) <= set(_LETTERS) else "X"
        for position, factor in enumerate(factors):
            if factor.name not in symbols:
                offered = (_nth_symbol(style, index) for index in count(position))
                symbols[factor.name] = next(symbol for symbol in offered if symbol not in symbols.values())
        responses = self.dataset.responses
        for number, response in enumerate(responses, 1):
            symbols[response.name] = f"Y{number}" if len(responses) > 1 else "Y"
        return symbols


def _nth_symbol(style: str, index: int) -> str:
    if style == "A" and index < _LETTERS.index("X"):  # X and Y have other meanings
        return _LETTERS[index]
    return f"X{index + 1}"
