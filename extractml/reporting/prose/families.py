"""What the methods say about each kind of model and search.

The wording goes by the type of the spec, and has a default, so a new family gets its sentence without an entry here.
"""

from collections.abc import Iterator
from functools import singledispatch

import pandas as pd

from extractml.config.models.base import FamilySpec
from extractml.config.models.gp import GpSpec
from extractml.config.models.kernel import KernelSpec, LssvmSpec, SvrSpec
from extractml.config.models.network import AnnSpec, HiddenRange
from extractml.config.models.polynomial import LinearSpec, RsmSpec, StepwiseSpec
from extractml.config.search import SearchSpec
from extractml.experiment.design_structure import blend_columns
from extractml.reporting.prose.references import cite
from extractml.reporting.prose.wording import agreeing
from extractml.reporting.wording import TRAININGS, WIRINGS
from extractml.results.anova_tables import surface_form
from extractml.storage.run import Run
from extractml.text import in_words
from extractml.typeset.numbers import setting, tuned
from extractml.typeset.spans import P, Rich, Text, italic, joined, listed, rich, sup

_SCALINGS = {
    "coded": "in coded units",
    "minmax": "scaled to [−1, 1]",
    "minmax-01": "scaled to [0, 1]",
    "zscore": "standardized",
    "none": "left unscaled",
}
_KERNELS = {"rbf": "a radial basis function", "polynomial": "a polynomial", "linear": "a linear"}
_KERNEL_VALUES = {"gamma": italic("γ"), "c": italic("C"), "epsilon": italic("ε"), "sigma2": italic("σ") + sup("2")}
_GIVEN_DIGITS = 6  # a value from the config is given as it was typed
_CITED_TRAININGS: dict[str, Text] = {
    **TRAININGS,
    "lm": f"the {TRAININGS['lm']} algorithm" + cite("hagan-menhaj"),
    "br": TRAININGS["br"] + cite("mackay"),
}
_ACTIVATIONS = {"tansig": "hyperbolic tangent", "logsig": "logistic", "purelin": "linear"}


def describe_search(spec: SearchSpec) -> Text:
    """Names a search and its settings, to follow "by"."""
    if spec.method == "ga":
        return (
            f"a genetic algorithm ({spec.population} individuals, {spec.generations} generations, {spec.selection} "
            f"selection, crossover probability {spec.crossover:g}, mutation probability {spec.mutation:g})"
        )
    swarm = f"{spec.population} flies, {spec.generations} generations"
    if spec.method == "foa":
        return "the fruit fly optimization algorithm" + cite("pan") + f" ({swarm})"
    if spec.method == "ifoa":
        improved = "an improved form of the fruit fly optimization algorithm" + cite("pan")
        return improved + f", whose step shrinks over the generations ({swarm}, shape parameter {spec.a:g})"
    return "a grid search"


@singledispatch
def describe_model(spec: FamilySpec, run: Run, label: str, name: str) -> Iterator[Text]:
    """Says in whole sentences what a model is and how it was fitted. `name` is what the paper calls it.

    By default this is the first sentence of the spec's own docstring.
    """
    docstring = " ".join((type(spec).__doc__ or "").strip().partition("\n\n")[0].split())
    sentence = docstring.partition(". ")[0].removesuffix(".") or f"a model of the family {spec.family}"
    if not sentence[1:2].isupper():  # it does not begin with an abbreviation
        sentence = sentence[0].lower() + sentence[1:]
    yield f"The {name} model was {sentence}."


@describe_model.register
def _linear(spec: LinearSpec, run: Run, label: str, name: str) -> Iterator[Text]:
    yield f"The {name} model was a multiple linear regression on all factors, fitted by least squares."


@describe_model.register
def _stepwise(spec: StepwiseSpec, run: Run, label: str, name: str) -> Iterator[Text]:
    offered = {"interactions": "linear and two-factor interaction"}.get(spec.order, spec.order)
    yield rich(
        f"The {name} model was a least-squares regression whose {offered} terms were selected stepwise, entering at ",
        P + f" < {spec.enter:g} and leaving at ",
        P + f" > {spec.stay:g}.",
    )


@describe_model.register
def _response_surface(spec: RsmSpec, run: Run, label: str, name: str) -> Iterator[Text]:
    polynomial: Text = "polynomial in the coded factors"
    if len(blend_columns(run.dataset.factors, run.dataset.x)):
        polynomial = "Scheffé polynomial" + cite("scheffe") + " in the pseudo-components"
    form = surface_form(run, label)
    if spec.terms:
        described = "a " + polynomial + " with terms specified in advance"
    elif spec.reduce == "none" and " " not in form:
        described = f"a {form} " + polynomial
    elif spec.reduce == "none":
        described = "a " + polynomial + f" ({form})"
    else:
        described = "a " + f"{spec.order} " * (spec.order in ("linear", "quadratic", "cubic")) + polynomial
    if name == "RSM":
        name = "response surface methodology (RSM)"
    yield f"The {name} model was " + described + ", fitted by least squares."
    if spec.order == "auto" and not spec.terms:
        yield "Its order was the highest that was not aliased and improved the fit significantly."
    if spec.reduce != "none":
        rule = rich("at ", P, f" > {spec.stay:g}")
        if spec.reduce == "aicc":
            rule = rich("while the corrected Akaike information criterion improved")
        yield "Terms were removed by backward elimination " + rule + ", with the hierarchy of terms preserved."


@describe_model.register
def _gaussian_process(spec: GpSpec, run: Run, label: str, name: str) -> Iterator[Text]:
    yield rich(
        f"The {name} model was a Gaussian process regression",
        cite("rasmussen-williams"),
        " that combined a quadratic trend, whose coefficients were shrunk towards zero, with smooth (Matérn 5/2) "
        "departures from it.",
    )
    response = next(response for response in run.fitted_responses if label in run.labels(response))
    tuning = run.rows_of("tuning", response, label).set_index("parameter")["value"]
    # Only the one set of a large table gives the exact quadratic no weight at all.
    if float(tuning.get("exact_quadratic_probability", 1)) == 0:
        yield "Its hyperparameters were set to their most probable values."
    else:
        yield (
            "Its predictions were averaged over the hyperparameters, mild transformations of the response and the "
            "possibility of one outlying run, each weighted by its posterior probability."
        )


@describe_model.register
def _lssvm(spec: LssvmSpec, run: Run, label: str, name: str) -> Iterator[Text]:
    yield (
        f"The {name} model was a least-squares support vector machine" + cite("suykens-vandewalle") + _kernel(spec, run)
    )
    yield from _kernel_tuning(spec, run, label, "leave-one-out")


@describe_model.register
def _svr(spec: SvrSpec, run: Run, label: str, name: str) -> Iterator[Text]:
    yield f"The {name} model was a support vector regression" + cite("smola-scholkopf") + _kernel(spec, run)
    yield from _kernel_tuning(spec, run, label, "five-fold cross-validation")


def _kernel(spec: KernelSpec, run: Run) -> str:
    return f" with {_KERNELS[spec.kernel]} kernel, on data {_SCALINGS[spec.normalization or run.config.normalization]}."


def _kernel_tuning(spec: KernelSpec, run: Run, label: str, inner_error: str) -> Iterator[Text]:
    """Says which of the machine's values were tuned and how, and gives them if there is one response."""
    values = _of_model(run, "tuning", label)
    values = values[values["parameter"].isin(list(_KERNEL_VALUES))]
    parameters = list(dict.fromkeys(values["parameter"]))
    given = [name for name in parameters if getattr(spec, name) is not None]
    free = [name for name in parameters if name not in given]
    if given:
        yield (
            "It was fitted with "
            + listed(_equal(name, setting(getattr(spec, name), _GIVEN_DIGITS)) for name in given)
            + "."
        )
    if not free:
        return
    found: Text = ""
    if values["response"].nunique() == 1:
        value_of = values.set_index("parameter")["value"]
        found = listed(_equal(name, tuned(float(value_of[name]))) for name in free)
    if len(_of_model(run, "convergence", label)):
        verb = agreeing(free, "was", "were")
        how = f" {verb} tuned by minimizing the {inner_error} error with " + describe_search(spec.tuner)
        symbols = listed(_KERNEL_VALUES[name] for name in free)
        yield (
            joined(", which gave ", [agreeing(free, "The parameter ", "The parameters ") + symbols + how, found]) + "."
        )
    else:
        yield joined(": ", ["Its parameters were left at their default values", found]) + "."


def _equal(name: str, value: Text) -> Rich:
    return _KERNEL_VALUES[name] + " = " + value


@describe_model.register
def _network(spec: AnnSpec, run: Run, label: str, name: str) -> Iterator[Text]:
    networks = _of_model(run, "training", label)
    kept = networks[networks["kept"].astype(bool)]
    count = int(kept.groupby("response").size().max())
    wirings = " or ".join(WIRINGS[wiring] for wiring in kept["wiring"].unique())
    what = f"a {wirings} neural network"
    if count > 1:
        what = f"the average of {in_words(count)} {wirings} neural networks"
    scaling = _SCALINGS["minmax" if spec.smooth else spec.normalization or run.config.normalization]
    yield f"The {name} model was {what}{_layers(kept)}, on data {scaling}."
    training = "Training was by " + joined(" or ", (_CITED_TRAININGS[name] for name in kept["training"].unique()))
    stopped_early = kept["validation_mse"].notna()
    if stopped_early.any():
        which = "" if stopped_early.all() else " for some networks"
        training += f", and{which} was stopped early by the error on runs set aside for validation"
    yield training + "."
    if spec.tuner.target == "weights":
        yield rich(
            "The starting weights were chosen by ",
            describe_search(spec.tuner),
            ", in which each individual was trained and then judged by the larger of its maximum errors on an inner "
            f"training set and an inner test set ({spec.tuner.test_size:.0%} of the training runs).",
        )
    if spec.searches_topology:
        yield _topology_search(spec)


def _layers(kept: pd.DataFrame) -> str:
    """Describes the layers, if all the networks have the same."""
    shapes = kept[["topology", "functions"]].drop_duplicates()
    if len(shapes) > 1:
        return ""
    topology, functions = shapes.iloc[0]
    *hidden, output = (_ACTIVATIONS[function] for function in functions.split("-"))
    return f" with a {topology} topology ({' and '.join(dict.fromkeys(hidden))} hidden neurons, {output} output)"


def _topology_search(spec: AnnSpec) -> Text:
    tuner = spec.tuner
    subject = "The topology"
    if isinstance(spec.hidden, HiddenRange):
        depths = " or ".join(map(in_words, spec.depths))
        layers = "layer" if spec.depths == (1,) else "layers"
        subject += f" ({depths} hidden {layers} of {spec.hidden.min} to {spec.hidden.max} neurons)"
    if tuner.each_size:
        return f"{subject} was chosen by running this search at every size and keeping the fittest network."
    search: Text = "adding neurons one at a time"
    if tuner.method == "ga" and tuner.target == "topology":
        search = describe_search(tuner)
    score = f"in {in_words(tuner.folds)}-fold cross-validation within the training runs"
    if tuner.folds == 1:
        score = f"on {tuner.test_size:.0%} of the training runs, held out for the purpose"
    return f"{subject} was chosen by " + search + f", to minimize the mean squared error {score}."


def _of_model(run: Run, name: str, label: str) -> pd.DataFrame:
    """One model's rows of a table, for all responses."""
    table = run.table(name)
    return table[table["model"] == label]
