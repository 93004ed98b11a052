"""The spec of neural networks."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from extractml.config.base import Spec, one_or_more, short_for
from extractml.config.models.base import FamilySpec
from extractml.config.search import SearchSpec

# Far past what an extraction study needs, so that a slip of the keyboard is refused instead of running for hours.
MOST_LAYERS = 10
MOST_NEURONS = 500
MOST_RESTART_EPOCHS = 20_000_000

Activation = Literal["tansig", "logsig", "purelin"]
Wiring = Literal["feedforward", "cascade"]
Training = Literal["lm", "br", "gdm"]
Method = Literal["grow", "ga"]

Neurons = Annotated[int, Field(ge=1, le=MOST_NEURONS)]
Depth = Annotated[int, Field(ge=1, le=MOST_LAYERS)]
Activations = Annotated[tuple[Activation, ...], Field(min_length=1), one_or_more(Activation)]
Sizes = Annotated[tuple[Neurons, ...], Field(min_length=1, max_length=MOST_LAYERS), one_or_more(int)]


class HiddenRange(Spec):
    """The layer sizes to search."""

    min: Neurons = 1
    max: Neurons
    layers: Annotated[tuple[Depth, ...], Field(min_length=1), one_or_more(int)] = (1,)
    """The numbers of hidden layers to try."""

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.min > self.max:
            raise ValueError("min must not be above max")
        return self


class ActivationChoices(Spec):
    """The activations to search."""

    hidden: Activations = ("tansig",)
    """What each hidden layer may have."""
    output: Activations = ("purelin",)


class NetworkTunerSpec(SearchSpec):
    method: Method = "grow"
    """`grow` adds one neuron at a time; `ga` is the genetic algorithm."""
    target: Literal["topology", "weights"] = "topology"
    """What the GA chooses: the topology, or the starting weights (GA-BPNN)."""
    population: int = Field(30, ge=2, le=10_000)
    generations: int = Field(12, ge=1, le=100_000)
    folds: int = Field(5, ge=1, le=100)
    """Folds of the training rows on which a topology is scored; 1 is a single split."""
    test_size: float = Field(0.2, gt=0, le=0.5)
    """The share of the training rows that a single split, and GA-BPNN's inner test set, holds out."""
    patience: int = Field(2, ge=1)
    """Growing: a layer stops growing after this many sizes without a gain."""
    weight_range: float = Field(1, gt=0, le=100)
    """GA-BPNN: starting weights lie within ± this."""
    each_size: bool = False
    """GA-BPNN: search the weights at every size in `hidden`, and keep the fittest. Default: grow the size first."""

    @model_validator(mode="after")
    def _check_target(self) -> Self:
        if self.target == "weights" and self.method != "ga":
            raise ValueError("`target: weights` needs `method: ga`")
        if self.each_size and self.target != "weights":
            raise ValueError("`each_size` needs `target: weights`")
        return self


def _shape(value: Any) -> str:
    """Tells which of a key's two forms is written, so that an error speaks of that form alone."""
    if isinstance(value, dict | Spec):
        return "mapping"
    return "list"


SizesOrRange = Annotated[Annotated[Sizes, Tag("list")] | Annotated[HiddenRange, Tag("mapping")], Discriminator(_shape)]
ActivationsOrChoices = Annotated[
    Annotated[Activations, Tag("list")] | Annotated[ActivationChoices, Tag("mapping")], Discriminator(_shape)
]


class AnnSpec(FamilySpec):
    """A neural network. Naming a `training` gives MATLAB's defaults. Ranges and lists of choices are searched."""

    family: Literal["ann"]
    hidden: SizesOrRange | None = None
    """The sizes of the hidden layers, or {min, max, layers} to search. Default: 10."""
    activations: ActivationsOrChoices = Field(default_factory=ActivationChoices)
    """One per layer, the output last, or {hidden, output} with the choices to search."""
    wiring: Annotated[tuple[Wiring, ...], Field(min_length=1), one_or_more(Wiring)] = ("feedforward",)
    """In a cascade every layer sees the inputs and all earlier layers."""
    training: Annotated[tuple[Training, ...], Field(min_length=1), one_or_more(Training)] | None = None
    """Levenberg-Marquardt, Bayesian regularization, or gradient descent with momentum. Default: br."""
    prior: Literal["smooth", "plain"] | None = None
    """What br pulls the weights towards: gentle curvature, or zero as in MATLAB. Default: plain if br is written."""
    epochs: int | None = Field(None, ge=1, le=100_000)
    """The most that a network is trained for. Default: 1000; for br 2000, or 100 with the smooth prior."""
    goal: float = Field(0, ge=0)
    """Training stops at this mean squared error, in the response's own units, squared."""
    early_stopping: float | None = Field(None, ge=0, le=0.5)
    """The share of the training rows set aside as validation rows; 0 is off. Default: 0.15, but 0 for br."""
    max_fail: int = Field(6, ge=1)
    """Early stopping: how many epochs the validation error may stay above its lowest."""
    mu: float | None = Field(None, ge=1e-12, le=1e10)
    """The first damping of lm and br. Default: 0.001 for lm, 0.005 for br."""
    mu_dec: float = Field(0.1, gt=0, le=1)
    """What the damping is multiplied by after a step that is taken."""
    mu_inc: float = Field(10, ge=1.5)
    """What the damping is multiplied by after a step that is refused."""
    learning_rate: float = Field(0.01, gt=0)
    """Of gdm."""
    momentum: float = Field(0.9, ge=0, lt=1)
    """Of gdm."""
    restarts: int | None = Field(None, ge=1, le=10_000)
    """How many networks are trained. Default: 1, but 10 with the smooth prior."""
    combine: Literal["average", "best"] = "average"
    tuner: Annotated[
        NetworkTunerSpec, BeforeValidator(short_for("method"), json_schema_input_type=Method | NetworkTunerSpec)
    ] = Field(default_factory=NetworkTunerSpec)

    @model_validator(mode="after")
    def _check_activations(self) -> Self:
        if isinstance(self.activations, tuple):
            for depth in self.depths:
                if len(self.activations) not in (1, depth, depth + 1):
                    raise ValueError(
                        f"{len(self.activations)} activations do not suit {depth} hidden layer(s): give one for each "
                        "and then the output's, or write {hidden: [...], output: [...]}"
                    )
        return self

    @model_validator(mode="after")
    def _check_tuner(self) -> Self:
        if self.tuner.method == "ga" and self.tuner.target == "topology" and not self.searches_topology:
            raise ValueError("the GA has no topology to choose: write `hidden: {min: 3, max: 10}` or `target: weights`")
        if self.tuner.target == "weights" and (self.restarts or 1) > self.tuner.population:
            raise ValueError("GA-BPNN keeps its `restarts` fittest networks, so that cannot be above its population")
        if self.tuner.each_size:
            one_size = self.model_copy(update={"hidden": None})
            if not isinstance(self.hidden, HiddenRange) or self.depths != (1,) or one_size.searches_topology:
                raise ValueError("`each_size` searches one layer's size alone, as in `hidden: {min: 3, max: 9}`")
        return self

    @model_validator(mode="after")
    def _check_training(self) -> Self:
        if self.prior and "br" not in self.trainings:
            raise ValueError("prior is a setting of `training: br`")
        if (self.restarts or 1) * (self.epochs or 1) > MOST_RESTART_EPOCHS:
            raise ValueError(f"restarts × epochs is past the limit of {MOST_RESTART_EPOCHS:,}; lower one of them")
        return self

    @property
    def depths(self) -> tuple[int, ...]:
        """The numbers of hidden layers that are allowed."""
        if isinstance(self.hidden, HiddenRange):
            return tuple(sorted(set(self.hidden.layers)))
        if self.hidden:
            return (len(self.hidden),)
        return (1,)

    @property
    def trainings(self) -> tuple[Training, ...]:
        """The training methods: as given; else lm where a key that belongs to it is given, and otherwise br."""
        if self.training:
            return self.training
        has_lm_key = self.early_stopping or self.tuner.target == "weights"
        if has_lm_key and not self.prior:
            return ("lm",)
        return ("br",)

    @property
    def smooth(self) -> bool:
        """Whether br has the smooth prior."""
        if self.prior:
            return self.prior == "smooth"
        return self.training is None and self.trainings == ("br",)

    @property
    def searches_topology(self) -> bool:
        """Whether the spec leaves a choice of sizes, activations, wiring or training."""
        choices: list[tuple[str, ...]] = [self.wiring, self.trainings]
        if isinstance(self.activations, ActivationChoices):
            choices += [self.activations.hidden, self.activations.output]
        return isinstance(self.hidden, HiddenRange) or any(len(set(options)) > 1 for options in choices)

    @property
    def has_slow_search(self) -> bool:
        """Whether a topology or the weights are searched for, which trains a network for every candidate."""
        return self.tuner.method == "ga" or self.searches_topology
