"""The registry of design types. Callers ask a type for an ability, and never for its name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class DesignType:
    """A kind of design: its code, its keys and its abilities."""

    name: str  # what a config writes after `type:`
    builder: str  # `module.function` below `extractml.designs`, from a `DesignRequest` to a `DesignLayout`
    keys: tuple[str, ...]  # the fields of `DesignSpec` that it takes, besides those that every type takes
    is_mixture: bool = False  # every numeric factor is a component, unless the config lists them
    has_axial_runs: bool = False  # `alpha` can put runs outside low and high
    uses_level_means: bool = False  # it is analysed by the mean at each level, and not by a polynomial
    is_model_free: bool = False  # it assumes no shape, so it need not allow a test of lack of fit
    is_adaptive: bool = False  # it gives only the first runs, and `suggest` the others


_CENTRE = ("centre_points",)
_SCREENING = (*_CENTRE, "runs")
_FRACTION = (*_SCREENING, "resolution", "generators")
_SIMPLEX = (*_CENTRE, "components", "total", "axial_blends")
_BOUNDED = ("runs", "constraints", "components", "total")
_REGION = (*_BOUNDED, "augment")
_OPTIMAL = (*_CENTRE, *_REGION, "order", "levels")

_REGISTRY = (
    DesignType("central-composite", "surface.central_composite", (*_CENTRE, "alpha", "core"), has_axial_runs=True),
    DesignType("box-behnken", "surface.box_behnken", _CENTRE),
    DesignType("full-factorial", "factorial.full_factorial", (*_CENTRE, "levels")),
    DesignType("fractional-factorial", "factorial.fractional_factorial", _FRACTION),
    DesignType("plackett-burman", "factorial.plackett_burman", _SCREENING),
    DesignType("definitive-screening", "factorial.definitive_screening", _SCREENING),
    DesignType("orthogonal-array", "taguchi.orthogonal_array", ("array", "levels"), uses_level_means=True),
    DesignType("simplex-lattice", "mixture.simplex_lattice", (*_SIMPLEX, "degree"), is_mixture=True),
    DesignType("simplex-centroid", "mixture.simplex_centroid", _SIMPLEX, is_mixture=True),
    DesignType("d-optimal", "optimal.d_optimal", _OPTIMAL),
    DesignType("i-optimal", "optimal.i_optimal", _OPTIMAL),
    DesignType("space-filling", "space_filling.space_filling", _REGION, is_model_free=True),
    DesignType("adaptive", "adaptive.first_runs", (*_BOUNDED, "batch"), is_model_free=True, is_adaptive=True),
)
DESIGN_TYPES = {design_type.name: design_type for design_type in _REGISTRY}
