"""What kind of design a study has, and its name in a sentence."""

import math
from dataclasses import dataclass
from typing import Literal

from extractml.config.models.polynomial import Order
from extractml.text import counted, in_words

DesignKind = Literal[
    "box-behnken",
    "central-composite",
    "full-factorial",
    "fractional-factorial",
    "plackett-burman",
    "definitive-screening",
    "orthogonal-array",
    "mixture",
    "other",
]
AlphaName = Literal["face-centred", "rotatable", "spherical"]

_NUMERALS = {3: "III", 4: "IV", 5: "V", 6: "VI", 7: "VII", 8: "VIII"}


@dataclass(frozen=True)
class RecognizedDesign:
    """What the settings tell about how a study was planned. Covariates and constant factors play no part."""

    kind: DesignKind
    rows: int
    settings: int
    factors: int
    categorical_factors: int  # how many of the factors
    # Of a factorial or an array: each factor's levels, without centre points and slips.
    level_values: tuple[tuple[float, ...], ...] = ()
    alpha: float | None = None  # central composite: the axial distance, in half-widths of the cube
    alpha_name: AlphaName | None = None
    resolution: int | None = None  # of a fractional factorial
    array_size: int | None = None  # the rows of a fraction or array as planned: the 9 of L9
    components: int = 0  # of a mixture
    centre_points: int = 0  # rows
    replicates: int = 1  # how often most settings were run
    evenly_replicated: bool = True  # every setting but the centre was run that often
    missing_settings: int = 0  # of a full factorial: the combinations of its levels that were not run
    blocks: int = 1
    whole_plots: int = 0
    richest_order: Order = "linear"  # the highest, up to quadratic, whose every term is carried

    @property
    def levels(self) -> tuple[int, ...]:
        """How many levels each factor of a factorial or an array has."""
        return tuple(map(len, self.level_values))

    @property
    def is_two_level(self) -> bool:
        """Whether it is a factorial, fraction or Plackett-Burman design on two levels, perhaps with centre points."""
        return set(self.levels) == {2}

    @property
    def is_screening(self) -> bool:
        """Whether it ranks factors, and cannot map a surface."""
        if self.kind in ("orthogonal-array", "definitive-screening"):
            return self.richest_order != "quadratic"
        return self.is_two_level

    @property
    def region_is_box(self) -> bool:
        """Whether it stands for every combination of the factors' ranges, even corners that were not run."""
        return bool(self.levels) or self.kind == "definitive-screening" or self.alpha_name == "face-centred"

    @property
    def phrase(self) -> str:
        """Names it for a sentence: `a three-factor Box-Behnken design of 17 runs, with five at the centre`."""
        name = self._name()
        article = "an" if name.startswith(("eight", "11-", "18-")) else "a"
        extras = []
        if self.categorical_factors and self.kind in ("box-behnken", "central-composite", "mixture"):
            extras.append(counted(self.categorical_factors, "categorical factor"))
        if self.centre_points:
            extras.insert(0, f"{in_words(self.centre_points)} at the centre")
        if self.missing_settings:
            planned = math.prod(self.levels)
            extras.append(f"{planned - self.missing_settings:,} of its {planned:,} combinations")
        if self.replicates > 1 and self.evenly_replicated:
            extras.append(f"{in_words(self.replicates)} replicates")
        elif self.replicates > 1:
            extras.append("unequal replication")
        phrase = f"{article} {name} of {self.rows:,} runs"
        if self.blocks > 1:
            phrase += f" in {in_words(self.blocks)} blocks"
        if self.whole_plots:
            phrase += f" in {counted(self.whole_plots, 'whole plot')}"
        if extras:
            phrase += ", with " + " and ".join(extras)
        return phrase

    def _name(self) -> str:
        factors = f"{in_words(self.factors)}-factor"
        numeric = f"{in_words(self.factors - self.categorical_factors)}-factor"
        match self.kind:
            case "box-behnken":
                return f"{numeric} Box-Behnken design"
            case "central-composite" if self.alpha_name:
                return f"{numeric} {self.alpha_name} central composite design (α = {self.alpha:.3g})"
            case "central-composite":
                return f"{numeric} central composite design (α = {self.alpha:.3g})"
            case "full-factorial":
                extent = "incomplete" if self.missing_settings else "full"
                return f"{factors} {extent} factorial design ({' × '.join(map(str, self.levels))})"
            case "fractional-factorial":
                resolution = _NUMERALS.get(self.resolution or 0, self.resolution)
                return f"{factors} fractional factorial design (resolution {resolution})"
            case "plackett-burman":
                return f"{factors} Plackett-Burman design"
            case "definitive-screening":
                return f"{factors} definitive screening design"
            case "orthogonal-array":
                return f"{factors} orthogonal array (L{self.array_size})"
            case "mixture":
                return f"{in_words(self.components)}-component mixture design"
        return f"{factors} study"
