"""Where the factors are held that a figure does not show, and how far the others are drawn."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from extractml.arrays import Floats
from extractml.config.figures import Hold
from extractml.errors import InputError, nearest
from extractml.experiment.data import Factor
from extractml.experiment.design_structure import blend_columns, coding
from extractml.experiment.factor_scale import LINEAR, LOG
from extractml.experiment.slices import Slices, centre_of
from extractml.figures.axis import Axis
from extractml.plots.captions import in_words
from extractml.plots.inputs import PlotInputs
from extractml.plots.plot import Request

_PLACES = {"centre": "the centre of the design", "optimum": "the optimum"}


def column_named(inputs: PlotInputs, typed: str, argument: str) -> int:
    """Finds a factor by its name, label or symbol."""
    names = list(inputs.run.config.factors)
    if typed in names:
        return names.index(typed)
    for column, name in enumerate(names):
        symbol = str(inputs.shown.symbol(name))
        plain_symbol = symbol.translate(str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789"))
        spellings = (name, inputs.shown.name(name), symbol, plain_symbol)
        if str(typed).strip().casefold() in map(str.casefold, spellings):
            return column
    raise fault(f"there is no factor '{typed}'. {nearest(str(typed), names)}", argument)


def fault(message: str, argument: str) -> InputError:
    """An error in an argument, or in a key of the config if `argument` is one."""
    if "." in argument:
        return InputError(f"{argument}: {message}", key=argument)
    return InputError(message, argument=argument)


@dataclass(frozen=True)
class Holding:
    """The slices through the held point, with their axes and the words for a caption."""

    inputs: PlotInputs
    slices: Slices
    place: str  # `centre` or `optimum`; empty where values were given
    whole_range: bool
    fixed: frozenset[int]  # the columns whose values were given

    @classmethod
    def of(cls, inputs: PlotInputs, request: Request, usual: Hold | None = None) -> "Holding":
        """Follows the request, else what is `usual` for the kind of figure, else the config."""
        dataset = inputs.run.dataset
        hold = request.hold or usual or inputs.figure_spec.hold or "centre"
        argument = "hold" if request.hold else "report.figures.hold"
        given = {}
        if hold == "optimum":
            if not inputs.optimum:
                raise fault(inputs.why_no_optimum, argument)
            point = inputs.optimum.x[0]
        else:
            point = centre_of(dataset.factors, dataset.x)
        if not isinstance(hold, str):
            given = _given_values(inputs, hold, argument)
            point = _moved(point, given, blend_columns(dataset.factors, dataset.x).tolist(), argument)
            hold = ""  # type: ignore[assignment]
        slices = Slices(dataset.factors, dataset.x, inputs.explored, point, at_optimum=hold == "optimum")
        whole_range = request.whole_range
        if whole_range is None:
            whole_range = inputs.figure_spec.whole_range
        return cls(inputs, slices, str(hold), whole_range, frozenset(given))

    def axis(self, column: int) -> Axis:
        """A numeric factor's axis: from coded −1 to +1, and as far as the held point on a side where that is beyond."""
        factor = self.slices.factors[column]
        values = self.slices.x[:, column]
        held = self.slices.point[column]
        low, high = np.clip(self._coding[:, column], values.min(), values.max()).tolist()
        is_whole = self.whole_range or column in self.slices.blend or low >= high
        if is_whole or held < low:
            low = min(values.min(), held)
        if is_whole or held > high:
            high = max(values.max(), held)
        is_log = factor.scale == LOG and column not in self.slices.blend
        return Axis(self.inputs.axis_label(factor.name), float(low), float(high), log=is_log)

    def values(self, column: int, count: int) -> Floats:
        """Values that are evenly spaced along a factor's axis."""
        axis = self.axis(column)
        if axis.log:
            return np.geomspace(axis.low, axis.high, count)
        return np.linspace(axis.low, axis.high, count)

    def sentence(self, always_drawn: Collection[int]) -> str:
        """Says where the factors are held. Those that every panel varies are left out."""
        factors = self.slices.factors
        settings = [self._setting(column) for column in range(len(factors)) if column not in always_drawn]
        if not settings:
            return ""
        opening = " The other factor is" if len(settings) == 1 else " Other factors are"
        if self.place:
            return f"{opening} held at {_PLACES[self.place]}: {in_words(settings)}."
        return f"{opening} held as follows: {in_words(settings)}."

    def _setting(self, column: int) -> str:
        factor = self.slices.factors[column]
        shown = self.inputs.shown
        held = self.slices.point[column]
        value = factor.written(held, float(np.ptp(self.slices.x[:, column])) or abs(held) or 1)
        if self.place == "optimum" and self.inputs.optimum:  # with the digits that the optimum has everywhere else
            value = self.inputs.optimum.landscape.region.written(self.slices.point)[column].removesuffix(" (coded)")
        if column in self.fixed and not factor.categorical:
            value = f"{held:.10g}"
        if factor.categorical:
            return f"{shown.in_sentence(factor.name)} {value}"
        return f"{shown.in_sentence(factor.name)} {shown.quantity(factor.name, value.replace('-', '−'))}"

    @cached_property
    def _coding(self) -> Floats:
        return np.sort(coding(self.slices.factors, self.slices.x), axis=0)


def _given_values(inputs: PlotInputs, hold: Mapping[str, float | str], argument: str) -> dict[int, float]:
    given = {}
    for name, value in hold.items():
        column = column_named(inputs, name, argument)
        factor = inputs.run.dataset.factors[column]
        if column in given:
            raise fault(f"{factor.name} is given twice.", argument)
        given[column] = _value(factor, value, argument)
    return given


def _value(factor: Factor, value: float | str, argument: str) -> float:
    """A number, or the index of a level."""
    text = value.strip() if isinstance(value, str) else f"{value:.17g}"
    if factor.categorical:
        if text not in factor.levels:
            raise fault(f"{factor.name} has no level '{text}'. {nearest(text, factor.levels)}", argument)
        return factor.levels.index(text)
    try:
        number = float(text.replace("−", "-"))
    except ValueError:
        number = np.nan
    if not np.isfinite(number):
        raise fault(f"{factor.name} takes a plain number, not '{text}'.", argument)
    if factor.scale != LINEAR and number <= 0:
        raise fault(f"{factor.name} is on a {factor.scale} scale, so it must be above 0.", argument)
    return number


def _moved(centre: Floats, given: dict[int, float], blend: list[int], argument: str) -> Floats:
    """The centre with some factors at given values. A blend's other components make up its total."""
    point = centre.copy()
    point[list(given)] = list(given.values())
    free = [column for column in blend if column not in given]
    if len(free) == len(blend):
        return point
    total = centre[blend].sum()
    left = total - sum(given.get(column, 0) for column in blend)
    if left < -1e-6 * total or (point[blend] < 0).any() or (not free and left > 1e-6 * total):
        raise fault(f"the components must be 0 or more, and add up to {total:g}.", argument)
    if free:
        point[free] *= max(left, 0) / centre[free].sum()
    return point
