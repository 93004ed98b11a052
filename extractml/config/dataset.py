"""The table, and its columns."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from extractml.config.base import Spec, one_or_more

Names = Annotated[tuple[str, ...], one_or_more(str)]


class DatasetSpec(Spec):
    path: str
    """The table, relative to the config file."""
    sheet: str | None = None
    """The sheet of a workbook."""
    block: str | None = None
    """The column that says on which day, or from which batch, a run was made."""
    group: Literal["none"] | Names | None = None
    """Columns whose equal rows share a fold. Default: rows with equal factor settings. `none`: each row alone."""
    average_by: Names | None = None
    """Columns whose equal rows are assays of one extraction, and become one row."""
    exclude_rows: Annotated[tuple[int, ...], one_or_more(int)] = ()
    """Data rows to leave out, counted from 1."""


class FactorSpec(Spec):
    column: str | None = None
    """The table's header, where the factor's name does not find it."""
    type: Literal["numeric", "categorical"] = "numeric"
    levels: tuple[str, ...] | None = None
    """A categorical factor's levels, for when there is no table yet."""
    low: float | None = None
    """The value that is coded -1."""
    high: float | None = None
    """The value that is coded +1."""
    unit: str | None = None
    step: float | None = Field(None, gt=0)
    """The smallest change that the apparatus can set."""
    limits: tuple[float, float] | None = None
    """What is physically possible."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.low is None) != (self.high is None):
            raise ValueError("give both low and high, or neither")
        if self.low is not None and self.high is not None and self.low >= self.high:
            raise ValueError("low must be below high")
        if self.limits and self.limits[0] >= self.limits[1]:
            raise ValueError("limits are [lowest, highest]")
        if self.type == "categorical" and (self.low, self.step, self.limits) != (None, None, None):
            raise ValueError("a categorical factor has no low, high, step or limits")
        if self.type == "numeric" and self.levels:
            raise ValueError("levels belong to a categorical factor; add `type: categorical`")
        return self


class ResponseSpec(Spec):
    column: Names | None = None
    """The table's header, or the headers of assays that stand side by side."""
    goal: Literal["maximize", "minimize", "none"] = "maximize"
    unit: str | None = None
    transform: Literal["none", "log", "log10", "sqrt", "inverse"] | float = "none"
    """Models are fitted to this function of the response (a number is a power) and report in its own units."""
