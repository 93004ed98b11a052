"""What each column of a table holds, and what its header suggests."""

import re
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from extractml.arrays import Floats
from extractml.errors import InputError
from extractml.tables.cells.grammar import is_censored, is_missing, parse
from extractml.tables.files.grid import is_numeric
from extractml.tables.layout.header_names import Header
from extractml.tables.sheet import Sheet

Role: TypeAlias = Literal["factor", "response", "block", "ignored"]


def _words(alternatives: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)(?<![^\W_])(?:{alternatives})(?![^\W_])")


_BOOKKEEPING = re.compile(
    r"(?i)(?:(?:std|standard|run|exp(?:eriment)?|sample|test|trial|serial|sl?|sr|row|design)[ ._]*)"
    r"(?:order|n[o°]|nr|number|id|code|point|#)?s?\.?|n[o°]?\.?|nr\.?|number|order|id|#|index|column \d+|unnamed.*"
    r"|(?:point|space|pt|build)[ _]?type|centerpt|date|operator|analyst|notes?|comments?|remarks?"
)
_REPLICATE = _words("reps?|replicates?|replication|repetition|repeat|assay|injection")
_BLOCK = re.compile(r"(?i)blocks?|blk")
SURE_SETTING = _words("time|duration|temp|temperature|pressure|amplitude|frequency|speed|flow|dose|dosage|cycles")
# These are measured in some studies: reducing power, ethanol from a fermentation.
SETTING = _words(f"{SURE_SETTING.pattern[4:]}|power|ratio|ph|solvent|size|conc|concentration|ethanol|methanol|enzyme")
OUTCOME = _words(
    r"yield|recovery|purity|content|activity|capacity|efficiency|inhibition|score|rating|response|absorbance|area"
    r"|tpc|tfc|tac|dpph|abts|frap|orac|[ie]c_?50|y\d?|r\d"
)
_LESS_IS_BETTER = _words(
    "[iesl][cd][ _]?(?:50|₅₀|90)|mic|mbc|cost|energy|consumption|loss|degradation|impurit(?:y|ies)|toxicity|turbidity"
    "|browning|hmf|pdi|polydispersity|peroxide[ _]value|acid[ _]value"
)


@dataclass(frozen=True)
class Column:
    header: Header
    values: Floats  # for labels, the index of each; NaN where missing
    categorical: bool = False
    unit: str | None = None
    marks: tuple[str, ...] = ()  # such as N.D.
    fault: InputError | None = None  # why a column that mostly holds numbers cannot be read

    @property
    def known(self) -> Floats:
        return self.values[~np.isnan(self.values)]

    @property
    def levels(self) -> int:
        return len(pd.unique(self.known))

    @property
    def counts_replicates(self) -> bool:
        few = self.categorical or np.isin(self.known, np.arange(1, 13)).all()
        return bool(few and _REPLICATE.search(self.header.stem))


def goal_of(response: str) -> str:
    return "minimize" if _LESS_IS_BETTER.search(response) else "maximize"


def read_column(table: Sheet, header: Header) -> Column:
    marks: tuple[str, ...] = ()
    if not is_numeric(table.block.cells[table.find(header.text)]):
        codes, labels = pd.factorize(table.labels(header.text))
        written = [label for label in labels.tolist() if not is_missing(label)]
        marks = tuple(filter(is_censored, written))
        as_labels = np.where(labels[codes] == "", np.nan, codes)
        if sum(parse(label) is not None or label in marks for label in written) <= len(written) / 2:
            return Column(header, as_labels, categorical=True)
    try:
        numbers = table.numbers(header.text, meanings=dict.fromkeys(marks, "missing"))
    except InputError as fault:
        codes = pd.factorize(table.labels(header.text))[0]
        return Column(header, codes.astype(float), fault=fault)
    return Column(header, numbers.values, unit=numbers.unit, marks=marks)


def plain_role(column: Column) -> tuple[Role, str] | None:
    """The role, and its reason, of a column that is neither a factor nor a response."""
    stem = column.header.stem
    if _BLOCK.fullmatch(stem) and column.levels > 1:
        return "block", "its name"
    if column.counts_replicates:
        return "ignored", "counts the replicates"
    whole = (column.known % 1 == 0).all()  # NO may be nitric oxide
    if whole and (_BOOKKEEPING.fullmatch(stem) or _BOOKKEEPING.fullmatch(column.header.text)):
        return "ignored", "names, numbers or describes the runs"
    if column.header.derived and "coded" not in column.header.text.lower():
        return "ignored", "was calculated from a response"
    if column.levels < 2:
        return "ignored", "is constant" if column.levels else "is empty"
    counting = np.array_equal(np.sort(column.values), np.arange(1, len(column.values) + 1))
    if not column.categorical and counting and column.levels > 4 and not SETTING.search(stem) and not column.unit:
        return "ignored", "numbers the runs"
    return None
