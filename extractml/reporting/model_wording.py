"""What the report says about each kind of model and search.

This is the one file of the report that knows the families. The wording goes by the type of the spec, and has a
default, so a new family gets a whole report without an entry here.
"""

from functools import singledispatch

import pandas as pd

from extractml.config.models.base import FamilySpec, MeanSpec
from extractml.config.models.gp import GpSpec
from extractml.config.models.kernel import KernelSpec, LssvmSpec, SvrSpec
from extractml.config.models.network import AnnSpec, HiddenRange
from extractml.config.models.polynomial import RsmSpec, StepwiseSpec
from extractml.config.search import SearchSpec
from extractml.errors import listing
from extractml.experiment.design_structure import blend_columns
from extractml.results.anova_tables import surface_form
from extractml.storage.run import Run

_SCALINGS = {
    "coded": "coded from −1 to +1",
    "minmax": "scaled to [−1, 1]",
    "minmax-01": "scaled to [0, 1]",
    "zscore": "standardized",
    "none": "left unscaled",
}
_ORDERS = {"interactions": "two-factor interaction", "auto": "sequentially chosen", "supported": "second-order"}
_KERNELS = {"rbf": "an RBF", "polynomial": "a polynomial", "linear": "a linear"}
_TRAININGS = {"lm": "Levenberg-Marquardt", "br": "Bayesian regularization", "gdm": "gradient descent with momentum"}
_WIRINGS = {"cascade": "cascade-forward", "feedforward": "feed-forward"}
_POPULATION_SEARCHES = ("ga", "foa", "ifoa")  # they go by generations, so they have a curve of convergence


def describe_search(spec: SearchSpec) -> str:
    """Names a search and its settings, to follow "by"."""
    if spec.method == "ga":
        return (
            f"a genetic algorithm ({spec.population} individuals, {spec.generations} generations, "
            f"{spec.selection} selection, crossover {spec.crossover:g}, mutation {spec.mutation:g})"
        )
    swarm = f"{spec.population} flies, {spec.generations} generations"
    if spec.method == "foa":
        return f"fruit-fly optimization ({swarm})"
    if spec.method == "ifoa":
        return f"improved fruit-fly optimization ({swarm}, a = {spec.a:g})"
    return "a grid search"


@singledispatch
def describe_model(spec: FamilySpec, run: Run, label: str) -> str:
    """Names a fitted model and its settings, to follow "The models were:".

    By default this is the first sentence of the spec's own docstring.
    """
    docstring = " ".join((type(spec).__doc__ or "").strip().partition("\n\n")[0].split())
    sentence = docstring.partition(". ")[0].removesuffix(".")
    if not sentence:
        return f"a model of the family {spec.family}"
    if sentence[1:2].isupper():  # it begins with an abbreviation
        return sentence
    return sentence[0].lower() + sentence[1:]


@describe_model.register
def _mean(spec: MeanSpec, run: Run, label: str) -> str:
    return "the mean, as a baseline"


@describe_model.register
def _gaussian_process(spec: GpSpec, run: Run, label: str) -> str:
    return "a Gaussian process with polynomial and smooth parts, averaged over its hyperparameters"


@describe_model.register
def _stepwise(spec: StepwiseSpec, run: Run, label: str) -> str:
    return f"stepwise regression, with entry at p < {spec.enter:g} and removal at p > {spec.stay:g}"


@describe_model.register
def _response_surface(spec: RsmSpec, run: Run, label: str) -> str:
    polynomial = "polynomial in coded factors"
    if len(blend_columns(run.dataset.factors, run.dataset.x)):
        polynomial = "Scheffé mixture polynomial"
    if spec.terms:
        text = f"a least-squares {polynomial} with chosen terms"
    elif spec.order == "supported" and spec.reduce == "none":
        text = f"a least-squares {surface_form(run, label)} {polynomial}"
    else:
        text = f"a least-squares {_ORDERS.get(spec.order, spec.order)} {polynomial}"
    if spec.reduce == "p-value":
        text += f", reduced by hierarchical backward elimination at p > {spec.stay:g}"
    elif spec.reduce == "aicc":
        text += ", reduced by hierarchical backward elimination by AICc"
    return text


@describe_model.register
def _lssvm(spec: LssvmSpec, run: Run, label: str) -> str:
    settings = _kernel_settings(spec, run, label, {"gamma": spec.gamma}, "leave-one-out")
    return f"a least-squares support vector machine {settings}"


@describe_model.register
def _svr(spec: SvrSpec, run: Run, label: str) -> str:
    settings = _kernel_settings(spec, run, label, {"c": spec.c, "epsilon": spec.epsilon}, "five-fold")
    return f"support vector regression {settings}"


@describe_model.register
def _network(spec: AnnSpec, run: Run, label: str) -> str:
    networks = run.table("training")
    kept = networks[(networks["model"] == label) & networks["kept"].astype(bool)]
    trainings = " or ".join(_TRAININGS[name] for name in kept["training"].unique())
    text = f"{_network_shapes(kept)} {_scaling(spec, run)}, trained by {trainings}"
    if kept["validation_mse"].notna().any():
        text += " with early stopping"
    if spec.tuner.target == "weights":
        text += f" from starting weights chosen by {describe_search(spec.tuner)}"
    if spec.searches_topology:
        text += f", {_topology_search(spec)}"
    return text


def is_kernel_machine(spec: FamilySpec) -> bool:
    """Tells whether the model's `tuning` table belongs among the kernel machines' values."""
    return isinstance(spec, KernelSpec)


@singledispatch
def tuner_score(spec: FamilySpec) -> str | None:
    """Names the score in the model's `convergence` table; None if that is no curve worth drawing."""
    return "best score"


@tuner_score.register
def _kernel_score(spec: KernelSpec) -> str | None:
    if spec.tuner.method not in _POPULATION_SEARCHES:
        return None
    return "inner held-out RMSE"


@tuner_score.register
def _network_score(spec: AnnSpec) -> str | None:
    if spec.tuner.method not in _POPULATION_SEARCHES:
        return None
    if spec.tuner.target == "weights":
        return "maximum error"
    return "inner held-out MSE"


def _scaling(spec: FamilySpec, run: Run) -> str:
    return f"on data {_SCALINGS[spec.normalization or run.config.normalization]}"


def _kernel_settings(spec: KernelSpec, run: Run, label: str, given: dict[str, float | None], inner_error: str) -> str:
    """Names the kernel, the values that the config fixes, the scaling and the tuning."""
    text = f"with {_KERNELS[spec.kernel]} kernel"
    fixed = [f"{name} = {value:g}" for name, value in (given | {"sigma2": spec.sigma2}).items() if value]
    if fixed:
        text += f" ({listing(fixed)})"
    text += f" {_scaling(spec, run)}"
    if (run.table("convergence")["model"] == label).any():
        return f"{text}, tuned on the {inner_error} error by {describe_search(spec.tuner)}"
    return f"{text}, untuned"


def _network_shapes(kept: pd.DataFrame) -> str:
    """Says how many networks were kept, and how they are built."""
    count = int(kept.groupby("response").size().max())
    wirings = " or ".join(kept["wiring"].replace(_WIRINGS).unique())
    shapes = listing((kept["topology"] + " " + kept["functions"]).unique(), 4)
    if count > 1:
        return f"the average of {count} {wirings} networks ({shapes})"
    return f"a {wirings} network ({shapes})"


def _topology_search(spec: AnnSpec) -> str:
    text = "its topology"
    if isinstance(spec.hidden, HiddenRange):
        text += f" of {spec.hidden.min} to {spec.hidden.max} neurons a layer"
    if spec.tuner.method == "ga" and spec.tuner.target == "topology":
        return f"{text} chosen by {describe_search(spec.tuner)}"
    return f"{text} chosen by growing"
