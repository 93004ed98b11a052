"""What the best conditions are, and where to look for them."""

from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from extractml.config.base import KeyFault, Spec, require, short_for
from extractml.config.dataset import FactorSpec
from extractml.config.search import SearchSpec

Direction = Literal["maximize", "minimize", "target", "range", "none"]


class Limited(Spec):
    at_least: float | None = None
    """A hard limit."""
    at_most: float | None = None
    """A hard limit."""

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        if self.at_least is not None and self.at_most is not None and self.at_least > self.at_most:
            raise ValueError("at_least is above at_most")
        return self


class GoalSpec(Limited):
    goal: Direction | None = None
    """`range` asks only for the hard limits. Default: `target` if there is one, else the response's own goal."""
    target: float | None = None
    ramp: tuple[float, float] | Literal["observed"] | None = None
    """Where desirability runs between 0 and 1. `observed` is Design-Expert's; the default never tops out."""
    weight: float = Field(1, ge=0.1, le=10)
    """The ramp's exponent."""
    importance: float = Field(3, gt=0)
    """This goal's say among the others."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.goal is not None and (self.goal == "target") != (self.target is not None):
            raise ValueError("`goal: target` and `target: VALUE` go together")
        if isinstance(self.ramp, tuple):
            low, high = self.ramp
            if low >= high:
                raise ValueError("a ramp is [low, high], also for a goal to minimize")
            if self.target is not None and not low <= self.target <= high:
                raise ValueError("the target lies outside its ramp")
        if self.goal == "range" and (self.at_least, self.at_most, self.ramp) == (None, None, None):
            raise ValueError("`goal: range` needs at_least, at_most or both")
        return self


def _unit_weights(value: Any) -> Any:
    """Reads a list of factors as their plain sum."""
    if isinstance(value, list) and all(isinstance(name, str) for name in value):
        return dict.fromkeys(value, 1)
    return value


class Constraint(Limited):
    """A weighted sum of numeric factors, in actual units."""

    terms: Annotated[
        dict[str, float],
        BeforeValidator(_unit_weights, json_schema_input_type=list[str] | dict[str, float]),
        Field(min_length=1),
    ]
    """Each factor with its weight, or a list of factors to add up."""
    equals: float | None = None

    @model_validator(mode="before")
    @classmethod
    def _refuse_formula(cls, value: Any) -> Any:
        if isinstance(value, str):
            raise ValueError("write a + 2·b ≤ 90 as {terms: {a: 1, b: 2}, at_most: 90}")
        return value

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.equals is None) == (self.at_least is None and self.at_most is None):
            raise ValueError("give either equals, or at_least and/or at_most")
        if not any(self.terms.values()):
            raise ValueError("every weight is 0")
        return self


class OptimizeSpec(SearchSpec):
    model: str | dict[str, str] = "best"
    """A model's label, `best`, or one of these per response."""
    method: Literal["auto", "ga", "foa", "ifoa"] = "auto"
    """`auto` scans the region and polishes its best points."""
    region: Literal["explored", "factorial", "range"] = "explored"
    """What the design explored, the coded ±1 box, or each factor's whole range."""
    bounds: dict[str, tuple[float, float]] = Field(default_factory=dict)
    """Narrows or widens the region, per factor."""
    fixed: dict[str, float | str] = Field(default_factory=dict)
    """Factors that are held at one value or level."""
    constraints: tuple[Constraint, ...] = ()
    goals: dict[
        str, Annotated[GoalSpec, BeforeValidator(short_for("goal"), json_schema_input_type=Direction | GoalSpec)]
    ] = Field(default_factory=dict)
    """Goals for responses and numeric factors."""
    combine: Literal["desirability", "entropy", "pareto"] = "desirability"
    """How several goals become one score; `pareto` lists the trade-offs instead."""
    solutions: int | None = Field(None, ge=1, le=200)
    """The most conditions to list. Default: 5, or 25 on a Pareto front."""

    def check_names(
        self, factors: Mapping[str, FactorSpec], responses: Collection[str], labels: Collection[str]
    ) -> None:
        """Refuses a name that is no factor, response or model label of the config."""
        numeric = [name for name, factor in factors.items() if factor.type == "numeric"]
        chosen = self.model if isinstance(self.model, dict) else dict.fromkeys(responses, self.model)
        for name, label in chosen.items():
            require(name, responses, "response", "optimize", "model", name)
            require(label, [*labels, "best"], "model", "optimize", "model")
        for key, names in (("goals", self.goals), ("bounds", self.bounds)):
            for name in names:
                if name in factors and factors[name].role == "covariate":
                    raise KeyFault(
                        "a covariate is never optimized; hold it at a value with `fixed`", "optimize", key, name
                    )
        for name, goal in self.goals.items():
            require(name, [*responses, *numeric], "response or numeric factor", "optimize", "goals", name)
            if name in numeric and {goal.goal, goal.target, goal.at_least, goal.at_most} == {None}:
                raise KeyFault(
                    "a factor has no goal of its own; add one, as in `goal: minimize`", "optimize", "goals", name
                )
        for name, (low, high) in self.bounds.items():
            require(name, numeric, "numeric factor", "optimize", "bounds", name)
            if low > high:
                raise KeyFault("bounds are [low, high]", "optimize", "bounds", name)
        for name, value in self.fixed.items():
            require(name, factors, "factor", "optimize", "fixed", name)
            if name in numeric and isinstance(value, str):
                raise KeyFault(f"should be a number, not '{value}'", "optimize", "fixed", name)
        for index, constraint in enumerate(self.constraints):
            for name in constraint.terms:
                require(name, numeric, "numeric factor", "optimize", "constraints", index, "terms")
