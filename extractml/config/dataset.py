"""The table, and its columns."""

import io
import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from extractml.config.base import Spec, one_or_more

Names = Annotated[tuple[str, ...], one_or_more(str)]
RatioSide = Literal["left", "right", "quotient"]
Brackets = Literal["coded", "actual", "sd", "ignore"]
Limits = tuple[float | None, float | None]
Meanings = dict[str, float | Literal["missing"]]
# `FactorSpec` has turned ratios into numbers by the time that these fields see them.
_Setting = Annotated[float, BeforeValidator(lambda value: value, json_schema_input_type=float | str)]

TABLE_ENDINGS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls", ".ods")

_RATIO = re.compile(r"(\d{1,12}(?:\.\d{1,12})?) ?: ?(\d{1,12}(?:\.\d{1,12})?)")


def varying_side(ratios: Sequence[tuple[float, float]]) -> RatioSide:
    """Which side of some ratios is their value: the one that varies, or else their quotient."""
    lefts = {left for left, _ in ratios}
    rights = {right for _, right in ratios}
    if len(rights) == 1 and lefts != {1}:  # a lone 1:20 means 20
        return "left"
    if len(lefts) == 1:
        return "right"
    return "quotient"


def ratio_value(left: float, right: float, side: RatioSide) -> float:
    """The number that the ratio left:right counts as."""
    if side == "left":
        return left
    if side == "right":
        return right
    if right == 0:
        raise ValueError(f"{left:g}:0 has no quotient; set the factor's `ratio` to left or right")
    return left / right


def _ratios_among(values: Sequence[Any]) -> dict[str, tuple[float, float]]:
    """The two sides of each value that is written as a ratio."""
    ratios = {}
    for value in values:
        if not isinstance(value, str):
            continue
        found = _RATIO.fullmatch(value.strip())
        if found:
            ratios[value] = (float(found[1]), float(found[2]))
    return ratios


class DatasetSpec(Spec):
    path: str
    """The table, relative to the config file."""
    sheet: str | None = None
    """The sheet of a workbook."""
    cells: str | None = None
    """The table's rectangle with its headers, such as A1:F18, where a sheet holds several tables."""
    block: str | None = None
    """The column that says on which day, or from which batch, a run was made."""
    whole_plot: str | None = None
    """The column that says which runs shared one setting of the factors that are hard to change."""
    group: Literal["none"] | Names | None = None
    """Columns whose equal rows share a fold. Default: rows with equal factor settings. `none`: each row alone."""
    average_by: Names | None = None
    """Columns whose equal rows are assays of one extraction, and become one row."""
    exclude_rows: Annotated[tuple[int, ...], one_or_more(int)] = ()
    """Data rows to leave out, counted from 1."""
    read_as: Meanings = Field(default_factory=dict)
    """What marks such as N.D. or <0.05 stand for: a number, or `missing`."""
    decimal: Literal["point", "comma"] | None = None
    """The table's decimal mark, where a number such as 1,234 leaves it open."""
    encoding: str | None = None
    """A text file's encoding, such as cp1250, where its letters come out wrong."""

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str | None) -> str | None:
        if name is None:
            return None
        try:
            io.TextIOWrapper(io.BytesIO(), name)
        except LookupError:
            raise ValueError(f"no encoding is called '{name}'; try utf-8, cp1250, cp1252, gbk or shift_jis") from None
        return name


class FactorSpec(Spec):
    column: str | None = None
    """The table's header, where the factor's name does not find it."""
    label: str | None = None
    """The name that tables and figures show. Default: the table's header."""
    symbol: str | None = None
    """What equations and tables call it, such as X1 or A."""
    type: Literal["numeric", "categorical"] = "numeric"
    role: Literal["factor", "covariate"] = "factor"
    """A covariate was measured and not set: it is in the model, but never optimized."""
    scale: Literal["auto", "linear", "log", "reciprocal"] = "auto"
    """The scale on which it is modelled. `auto` takes the one on which its levels are evenly spaced."""
    levels: tuple[str, ...] | None = None
    """A categorical factor's levels: for when there is no table yet, or to fix their order."""
    low: _Setting | None = None
    """The value that is coded -1: a number, or a ratio such as 1:20."""
    high: _Setting | None = None
    """The value that is coded +1."""
    unit: str | None = None
    step: float | None = Field(None, gt=0)
    """The smallest change that the apparatus can set."""
    limits: tuple[_Setting, _Setting] | None = None
    """What is physically possible."""
    coded: bool | None = None
    """Whether the table holds coded levels, which low and high turn into actual ones. Default: as its values show."""
    ratio: RatioSide | None = None
    """What a cell such as 1:30 counts as. Default: the side that varies, or the quotient if both do."""
    brackets: Brackets | None = None
    """What stands in the brackets of a cell such as 2 (1), where the column leaves it open."""

    @model_validator(mode="before")
    @classmethod
    def _resolve_ratios(cls, keys: Any) -> Any:
        """Turns a low, high or limit such as 1:20 into its number, and notes which side that is."""
        if not isinstance(keys, dict):
            return keys
        limits = keys.get("limits")
        if not isinstance(limits, list | tuple):
            limits = []
        ratios = _ratios_among([keys.get("low"), keys.get("high"), *limits])
        if not ratios:
            return keys
        side = keys.get("ratio") or varying_side(list(ratios.values()))

        def number(value: Any) -> Any:
            if isinstance(value, str) and value in ratios:
                return ratio_value(*ratios[value], side)
            return value

        resolved = {"ratio": side, "low": number(keys.get("low")), "high": number(keys.get("high"))}
        if limits:
            resolved["limits"] = [number(limit) for limit in limits]
        return keys | resolved

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.low is None) != (self.high is None):
            raise ValueError("give both low and high, or neither")
        if self.low is not None and self.high is not None and self.low >= self.high:
            raise ValueError(f"low must be below high, but they count as {self.low:g} and {self.high:g}")
        if self.limits and self.limits[0] >= self.limits[1]:
            raise ValueError("limits are [lowest, highest]")
        numeric_keys = (self.low, self.step, self.limits, self.coded, self.ratio, self.brackets)
        if self.type == "categorical" and any(key is not None for key in numeric_keys):
            raise ValueError("a categorical factor has no low, high, step, limits, coded, ratio or brackets")
        if self.scale in ("log", "reciprocal"):
            if self.type == "categorical":
                raise ValueError("a categorical factor has no scale")
            if self.low is not None and self.low <= 0:
                raise ValueError(f"`scale: {self.scale}` takes only values above 0, but low is {self.low:g}")
        if self.type == "numeric" and self.levels:
            raise ValueError("levels belong to a categorical factor; add `type: categorical`")
        if self.levels and len(set(self.levels)) < len(self.levels):
            raise ValueError("a level is listed twice")
        if self.coded and self.low is None:
            raise ValueError("`coded: true` needs the actual low and high that -1 and +1 stand for")
        return self


class ResponseSpec(Spec):
    column: Names | None = None
    """The table's header, or the headers of assays that stand side by side."""
    label: str | None = None
    """The name that tables and figures show. Default: the table's header."""
    goal: Literal["maximize", "minimize", "none"] = "maximize"
    limits: Limits | None = None
    """The lowest and highest value that it can take; null for an open end. Default: 0 if it was never negative, and 100
    for a percentage of a whole."""
    unit: str | None = None
    transform: Literal["auto", "none", "log", "log10", "sqrt", "inverse"] | float = "auto"
    """Models are fitted to this function of the response (a number is a power) and report in its own units.
    `auto` is none, or the logarithm for a response that spans decades."""
    read_as: Meanings = Field(default_factory=dict)
    """What marks such as N.D. stand for in this response. Adds to `dataset.read_as`."""
    brackets: Literal["sd", "ignore"] | None = None
    """What stands in the brackets of a cell such as 21.8 (20.9), where the column leaves it open."""

    @field_validator("limits")
    @classmethod
    def _check_limits(cls, limits: Limits | None) -> Limits | None:
        if limits is None:
            return None
        low, high = limits
        if low is not None and high is not None and low >= high:
            raise ValueError(f"limits are [lowest, highest], but {low:g} is not below {high:g}")
        return limits
