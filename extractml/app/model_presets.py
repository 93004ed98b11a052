"""The models that the page offers, with the settings that each writes into the config."""

from dataclasses import dataclass
from typing import Any

from extractml.api.example import example_model


@dataclass(frozen=True)
class ModelPreset:
    """A model to tick."""

    title: str
    about: str
    spec: dict[str, Any]


USUAL = {
    "rsm": ModelPreset("Response surface", "The quadratic, with its ANOVA", {"family": "rsm"}),
    "gp": ModelPreset("Gaussian process", "Often predicts best", {"family": "gp"}),
    "lssvm": ModelPreset("LS-SVM", "A kernel machine", {"family": "lssvm"}),
    "ann": ModelPreset("Neural network", "Several small ones, averaged", {"family": "ann"}),
    "mean": ModelPreset("The mean", "What any model has to beat", {"family": "mean"}),
}
FURTHER = {
    "rsm-reduced": ModelPreset("Reduced surface", "Significant terms only", {"family": "rsm", "reduce": "p-value"}),
    "linear": ModelPreset("Linear regression", "Main effects only", {"family": "linear"}),
    "stepwise": ModelPreset("Stepwise regression", "Terms chosen by p", {"family": "stepwise"}),
    "svr": ModelPreset("SVM", "Support vector regression", {"family": "svr"}),
}
FROM_PAPERS = {
    "ifoa-lssvm": ModelPreset(
        "IFOA-LS-SVM", "Tuned by a fruit-fly search", example_model("quercetin-ifoa-lssvm", "ifoa-lssvm")
    ),
    "ann-lm": ModelPreset(
        "Network as in MATLAB", "With its fitting tool's defaults", example_model("rsm-vs-ann-ga", "ann")
    ),
    "ga-bpnn": ModelPreset(
        "GA-BPNN", "First weights by a genetic search; slow", example_model("licorice-ga-bpnn", "ga-bpnn")
    ),
    "ann-ga": ModelPreset("ANN-GA", "Its size by a genetic search; slow", example_model("grapevine-ann-ga", "ann-ga")),
    "cascade": ModelPreset(
        "Cascade network", "Grown neuron by neuron; slow", example_model("strawberry-cascade-ann", "cascade")
    ),
}
PRESETS = USUAL | FURTHER | FROM_PAPERS
