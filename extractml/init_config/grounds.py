"""A guess at a column's role, with the grounds for it."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal, TypeAlias

from extractml.errors import listing
from extractml.init_config.columns import ReadColumn

Role: TypeAlias = Literal["factor", "covariate", "response", "block", "whole plot", "ignored"]


class Grounds(Enum):
    """Why a column was given its role. Each value is the pattern of its sentence."""

    NAMED_BY_USER = "you named it"
    NOT_A_NAMED_FACTOR = "is not among the factors that you named"
    NOT_A_NAMED_RESPONSE = "is not among the responses that you named"
    # Set aside at sight.
    ITS_NAME = "its name"
    REPLICATE_COUNTER = "counts the replicates"
    BOOKKEEPING = "names, numbers or describes the runs"
    CALCULATED = "is named as something calculated"
    DUMMY = "is a column of the design with no factor"
    CONSTANT = "is constant"
    EMPTY = "is empty"
    ROW_COUNTER = "numbers the runs"
    FREE_TEXT = "is text that hardly repeats"
    # The design, and what follows from it.
    LISTED = "has a table of levels"
    FEW_LEVELS = "{levels} levels"
    NAME_OR_PLACE = "its name or place"
    MEASURED_INPUT = "looks measured beforehand, and not set"
    TWIN = "repeats {sources}"
    FORMULA = "follows from {sources}"
    POINT_TYPE = "tells centre points from the others"
    SETTING_LABEL = "numbers the settings"
    HOLDS_FACTORS = "holds {sources} fixed while other factors change"
    STRETCHES = "numbers stretches of runs, outside the design"
    # What was measured, and what follows from that.
    MANY_VALUES = "{levels} different values"
    OUTSIDE_DESIGN = "has few values, but is no part of the design"
    OBSERVED_TEXT = "is text outside the design; write it as numbers to analyse it"
    ASSAY = "is an assay, averaged with those beside it"
    SUMMARY = "is the {statistic} of {sources}"
    PREDICTED = "is a model's prediction of {sources}"
    RESIDUAL = "is the difference between {sources}"
    SPREAD = "looks like the SD of {sources}"
    SIDE_TABLE = "belongs to a shorter table beside the runs"
    WORKING = "is a reading that goes into {sources}"
    TO_BE_FILLED = "is yet to be filled in"
    STANDS_LAST = "stands last"


@dataclass(frozen=True)
class Guess:
    """A column's role, and the grounds for it."""

    column: ReadColumn
    role: Role
    grounds: Grounds
    sources: tuple[str, ...] = ()  # the headers of the columns that the grounds speak of
    statistic: str | None = None  # of a summary, such as mean

    @property
    def reason(self) -> str:
        """The grounds, in words for the user."""
        sources = listing(self.sources) if self.sources else ""
        return self.grounds.value.format(levels=self.column.levels, sources=sources, statistic=self.statistic)


Guesses: TypeAlias = dict[ReadColumn, Guess]


def with_role(guesses: Guesses, role: Role) -> list[ReadColumn]:
    """The columns that were given a role so far."""
    return [column for column, guess in guesses.items() if guess.role == role]
