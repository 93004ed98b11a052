"""The plan of runs that `extractml design` writes."""

from typing import TYPE_CHECKING, Annotated, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from extractml.config.base import KeyFault, Spec, one_or_more
from extractml.config.design_types import DESIGN_TYPES, DesignType
from extractml.config.optimize import Constraint
from extractml.errors import listing

MOST_RUNS = 2000
MOST_IN_A_BATCH = 100

_KEYS_OF_EVERY_TYPE = ("type", "blocks", "replicates", "randomize", "sd")
_KEYS_OF_A_WHOLE_PLAN = ("blocks", "replicates")  # which an adaptive design cannot have

if TYPE_CHECKING:
    _TypeName: TypeAlias = str
else:
    _TypeName = Literal[tuple(DESIGN_TYPES)]
_LevelCount = Annotated[int, Field(ge=2, le=21)]
_Sd = Annotated[float, Field(gt=0)]
_LevelValues = Annotated[tuple[float, ...], Field(min_length=2, max_length=21)]


class DesignSpec(Spec):
    type: _TypeName
    centre_points: int | None = Field(None, ge=0, le=100)
    """Runs at the centre, over all blocks. Default: 5 or 6 for a response surface, else none beyond the design's."""
    blocks: int = Field(1, ge=1, le=20)
    """Days or batches to split the runs over."""
    replicates: int = Field(1, ge=1, le=100)
    """How many times the whole design is run."""
    randomize: bool = True
    """false keeps the standard order."""
    alpha: Literal["rotatable", "face-centred", "inscribed", "orthogonal"] | Annotated[float, Field(gt=0, le=10)] = (
        "rotatable"
    )
    """Central composite: where the axial runs lie, by name or in coded units."""
    core: Literal["full", "half", "quarter", "eighth"] = "full"
    """Central composite: the fraction of the cube that is run."""
    runs: int | None = Field(None, ge=1, le=MOST_RUNS)
    """The size of a fractional, screening, optimal or space-filling design. With `augment`: the new runs.
    Adaptive: the whole budget."""
    batch: int = Field(4, ge=1, le=MOST_IN_A_BATCH)
    """Adaptive: how many runs are made together, as on one day."""
    resolution: int | None = Field(None, ge=3, le=8)
    """Fractional factorial: the smallest design of at least this resolution. Default: 4."""
    generators: Annotated[tuple[str, ...], one_or_more(str)] = ()
    """Fractional factorial: the last factors as products of the first, lettered from A, as in [ABC, -BCD]."""
    levels: _LevelCount | dict[str, _LevelCount | _LevelValues] | None = None
    """How many levels numeric factors take; or, per factor, that number or the values themselves."""
    array: Literal["L4", "L8", "L9", "L12", "L16", "L18", "L25", "L27", "L32", "L36", "L50", "L54", "L64"] | None = None
    """Orthogonal array. Default: the smallest that holds the factors."""
    components: tuple[str, ...] = ()
    """The factors that form a mixture. Default for a simplex design: every numeric factor."""
    total: float | None = Field(None, gt=0)
    """What a mixture's components add up to. Default: 1 or 100, as their ranges suggest."""
    degree: int = Field(2, ge=1, le=10)
    """Simplex lattice: proportions are multiples of 1/degree."""
    axial_blends: bool = True
    """Simplex designs: add the blends halfway between the centre and each pure component."""
    order: Literal["linear", "interactions", "quadratic", "cubic"] = "quadratic"
    """Optimal designs: the model that the runs are chosen for."""
    constraints: tuple[Constraint, ...] = ()
    """Optimal and space-filling designs: linear limits on the factors, in actual units."""
    augment: bool = False
    """Optimal and space-filling designs: add to the runs that the dataset already holds."""
    sd: _Sd | dict[str, _Sd] | None = None
    """The SD that repeated runs are expected to have, or one for each response. It puts detectable effects in units."""

    @property
    def design_type(self) -> DesignType:
        """The registry's entry for this design."""
        return DESIGN_TYPES[self.type]

    @property
    def levels_by_factor(self) -> dict[str, int | tuple[float, ...]]:
        """The `levels` that are given for single factors."""
        if isinstance(self.levels, dict):
            return self.levels
        return {}

    @property
    def blocks_are_replicates(self) -> bool:
        """Whether each block holds the whole design, once or more."""
        return self.replicates % self.blocks == 0

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._refuse_keys_of_other_types()
        if sum(map(bool, (self.runs, self.resolution, self.generators))) > 1:
            raise ValueError("give only one of runs, resolution and generators")
        if len(self.components) == 1 or len(set(self.components)) < len(self.components):
            raise ValueError("components lists two or more different factors")
        for name, values in self.levels_by_factor.items():
            if isinstance(values, tuple) and len(set(values)) < len(values):
                raise KeyFault("a level is listed twice", "levels", name)
        if self.total and not self.components and not self.design_type.is_mixture:
            raise ValueError("total belongs to a mixture; list its factors under `components`")
        return self

    def _refuse_keys_of_other_types(self) -> None:
        allowed = (*self.design_type.keys, *_KEYS_OF_EVERY_TYPE)
        for key, field in type(self).model_fields.items():
            if self.design_type.is_adaptive and key in _KEYS_OF_A_WHOLE_PLAN and getattr(self, key) != field.default:
                raise KeyFault("an adaptive design sets its own batches and repeats. Remove it, and give `batch`", key)
            if key not in allowed and getattr(self, key) != field.default:
                takers = listing(other.name for other in DESIGN_TYPES.values() if key in other.keys)
                raise KeyFault(f"a {self.type} design has no such setting. Remove it, or use: {takers}", key)
