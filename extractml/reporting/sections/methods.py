"""A methods paragraph, written from the settings that were used, and the formula of each metric."""

from collections.abc import Iterator

import pandas as pd

from extractml.config.models.families import ModelSpec
from extractml.config.models.kernel import KernelSpec
from extractml.config.models.network import AnnSpec, HiddenRange
from extractml.config.models.polynomial import RsmSpec, StepwiseSpec
from extractml.config.search import SearchSpec
from extractml.errors import listing
from extractml.experiment.design_structure import blend_columns, centre_rows
from extractml.models.transform import Transform
from extractml.reporting.blocks import HEADERS, Block, Paragraph, Table
from extractml.reporting.inputs import ReportInputs
from extractml.results.optimum_tables import REGIONS, describe
from extractml.stats.metrics import FORMULAS

_SCALINGS = {
    "coded": "coded from −1 to +1",
    "minmax": "scaled to [−1, 1]",
    "minmax-01": "scaled to [0, 1]",
    "zscore": "standardized",
    "none": "left unscaled",
}
_TRAININGS = {"lm": "Levenberg-Marquardt", "br": "Bayesian regularization", "gdm": "gradient descent with momentum"}
_ORDERS = {"interactions": "two-factor interaction", "auto": "sequentially chosen"}


def methods(inputs: ReportInputs) -> Iterator[Block]:
    run, config = inputs.run, inputs.run.config
    versions = dict(run.manifest["versions"])
    program = (
        f"extractml {versions.pop('extractml')} ({', '.join(f'{name} {number}' for name, number in versions.items())})"
    )
    used = [label for label in config.models if any(label in run.labels(response) for response in config.responses)]
    models = (f"{_model(inputs, label, config.models[label])} ({label})" for label in used)
    sentences = [
        f"The {len(run.dataset.rows):,} runs were analysed with {program}, with random seed {config.seed}.",
        *_preparation(inputs),
        f"The models were: {'; '.join(models)}.",
        *_validation(inputs),
        *_optimization(inputs),
    ]
    yield Paragraph(" ".join(sentences))
    names = [HEADERS.get(name, name.replace("_", " ").capitalize()) for name in FORMULAS]
    table = pd.DataFrame({"metric": names, "formula": FORMULAS.values()})
    yield Table("Formulas", "The metrics, for observed values y and predictions ŷ.", table)


def _preparation(inputs: ReportInputs) -> Iterator[str]:
    config = inputs.run.config
    if config.dataset and config.dataset.exclude_rows:
        yield f"Rows {listing(config.dataset.exclude_rows, 1000)} were excluded."
    if config.dataset and config.dataset.average_by:
        yield f"Assays with the same {listing(config.dataset.average_by)} were averaged."
    if config.dataset and config.dataset.block:
        yield f"Blocks ({config.dataset.block}) were fitted as additive effects, and predictions average over them."
    scales = [Transform.named(spec.transform).written(name) for name, spec in config.responses.items()]
    if changed := [scale for scale in scales if scale not in config.responses]:
        yield f"Models were fitted to {listing(changed, 50)}, and their predictions transformed back."


def _model(inputs: ReportInputs, label: str, spec: ModelSpec) -> str:
    scaling = f"on data {_SCALINGS[spec.normalization or inputs.run.config.normalization]}"
    dataset = inputs.run.dataset
    if isinstance(spec, RsmSpec):
        kind = (
            "Scheffé mixture polynomial"
            if len(blend_columns(dataset.factors, dataset.x))
            else "polynomial in coded factors"
        )
        shape = f"{kind} with chosen terms" if spec.terms else f"{_ORDERS.get(spec.order, spec.order)} {kind}"
        reduced = {"none": "", "p-value": f"at p > {spec.stay:g}", "aicc": "by AICc"}[spec.reduce]
        return f"a least-squares {shape}" + (
            f", reduced by hierarchical backward elimination {reduced}" if reduced else ""
        )
    if isinstance(spec, StepwiseSpec):
        return f"stepwise regression, with entry at p < {spec.enter:g} and removal at p > {spec.stay:g}"
    if isinstance(spec, KernelSpec):
        machine = "a least-squares support vector machine" if spec.family == "lssvm" else "support vector regression"
        fixed = [
            f"{key} = {value:g}" for key in ("gamma", "c", "epsilon", "sigma2") if (value := getattr(spec, key, None))
        ]
        tuned = (inputs.run.table("convergence")["model"] == label).any()
        inner = "leave-one-out" if spec.family == "lssvm" else "five-fold"
        tuning = f"tuned on the {inner} error by {_search(spec.tuner)}" if tuned else "untuned"
        kernel = f"{'an RBF' if spec.kernel == 'rbf' else f'a {spec.kernel}'} kernel"
        return f"{machine} with {kernel}{f' ({listing(fixed)})' if fixed else ''} {scaling}, {tuning}"
    if isinstance(spec, AnnSpec):
        return _network(inputs, label, spec, scaling)
    return {
        "mean": "the mean, as a baseline",
        "linear": "multiple linear regression",
        "gp": "a Gaussian process with polynomial and smooth parts, averaged over its hyperparameters",
    }[spec.family]


def _network(inputs: ReportInputs, label: str, spec: AnnSpec, scaling: str) -> str:
    trained = inputs.run.table("training")
    trained = trained[(trained["model"] == label) & trained["kept"].astype(bool)]
    count = int(trained.groupby("response").size().max())
    wirings = " or ".join(
        trained["wiring"].replace({"cascade": "cascade-forward", "feedforward": "feed-forward"}).unique()
    )
    shapes = listing((trained["topology"] + " " + trained["functions"]).unique(), 4)
    text = f"the average of {count} {wirings} networks" if count > 1 else f"a {wirings} network"
    text += (
        f" ({shapes}) {scaling}, trained by {' or '.join(_TRAININGS[name] for name in trained['training'].unique())}"
    )
    text += " with early stopping" if trained["validation_mse"].notna().any() else ""
    if spec.tuner.target == "weights":
        text += f" from starting weights chosen by {_search(spec.tuner)}"
    if spec.searches_topology:
        sizes = (
            f" of {spec.hidden.min} to {spec.hidden.max} neurons a layer"
            if isinstance(spec.hidden, HiddenRange)
            else ""
        )
        by = _search(spec.tuner) if spec.tuner.method == "ga" and spec.tuner.target == "topology" else "growing"
        text += f", its topology{sizes} chosen by {by}"
    return text


def _search(spec: SearchSpec) -> str:
    size = f"{spec.population} {'individuals' if spec.method == 'ga' else 'flies'}, {spec.generations} generations"
    operators = f"{spec.selection} selection, crossover {spec.crossover:g}, mutation {spec.mutation:g}"
    return {
        "ga": f"a genetic algorithm ({size}, {operators})",
        "foa": f"fruit-fly optimization ({size})",
        "ifoa": f"improved fruit-fly optimization ({size}, a = {spec.a:g})",
    }.get(spec.method, "a grid search")


def _validation(inputs: ReportInputs) -> Iterator[str]:
    run = inputs.run
    if not (schemes := [scheme for scheme in dict.fromkeys(run.manifest["validation"].values()) if scheme != "none"]):
        yield "The models were not validated on held-out runs."
        return
    group = run.config.dataset.group if run.config.dataset else None
    together = (
        "" if group == "none" else f" Rows with the same {listing(group) if group else 'settings'} shared a fold."
    )
    centre = (
        " The centre point always stayed in training."
        if centre_rows(run.dataset.data(inputs.responses[0])).any()
        else ""
    )
    yield (
        f"They were compared on the same splits by {listing(schemes)}, with all scaling, term selection and tuning "
        f"repeated inside the training rows, and then fitted to all runs.{together}{centre}"
    )


def _optimization(inputs: ReportInputs) -> Iterator[str]:
    if not (found := inputs.found):
        return
    spec, goals = inputs.run.config.optimize, found.landscape.goals
    search = "a quasi-random scan with local refinement" if spec.method == "auto" else _search(spec)
    combined = "entropy weights" if goals.additive else "Derringer and Suich's desirability"
    held = [f"{name} = {value}" for name, value in spec.fixed.items()]
    held += [f"{name} from {low:g} to {high:g}" for name, (low, high) in spec.bounds.items()]
    held += (
        [f"{len(spec.constraints)} linear constraint{'s' * (len(spec.constraints) > 1)}"] if spec.constraints else []
    )
    yield (
        f"Conditions were optimized ({'; '.join(f'{goal.name}: {describe(goal)}' for goal in goals.goals)}"
        f"{f'; combined by {combined}' if len(goals.aims) > 1 else ''}) by {search} within {REGIONS[spec.region]}"
        f"{f', with {listing(held)}' if held else ''}, using {listing(dict.fromkeys(found.choice.labels.values()))}."
    )
