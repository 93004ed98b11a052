"""The models that the page offers, with the settings that each writes into the config."""

from dataclasses import dataclass
from typing import Any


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
# As in the bundled examples of each paper.
FROM_PAPERS = {
    "ifoa-lssvm": ModelPreset(
        "IFOA-LS-SVM",
        "Tuned by a fruit-fly search",
        {"family": "lssvm", "tuner": {"method": "ifoa", "a": 5, "population": 40, "generations": 200}},
    ),
    "ann-lm": ModelPreset(
        "Network as in MATLAB", "10 neurons, Levenberg-Marquardt", {"family": "ann", "hidden": [10], "training": "lm"}
    ),
    "ga-bpnn": ModelPreset(
        "GA-BPNN",
        "First weights by a genetic search; slow",
        {
            "family": "ann",
            "training": "lm",
            "hidden": {"min": 3, "max": 9},
            "activations": ["tansig", "tansig"],
            "epochs": 2000,
            "tuner": {
                "method": "ga",
                "target": "weights",
                "population": 30,
                "generations": 12,
                "folds": 10,
                "patience": 7,
            },
        },
    ),
    "ann-ga": ModelPreset(
        "ANN-GA",
        "Its size by a genetic search; slow",
        {
            "family": "ann",
            "training": "lm",
            "hidden": {"min": 3, "max": 10},
            "activations": ["tansig", "purelin"],
            "epochs": 800,
            "tuner": {"method": "ga", "target": "topology", "population": 50, "generations": 500, "folds": 1},
        },
    ),
    "cascade": ModelPreset(
        "Cascade network",
        "Grown neuron by neuron; slow",
        {
            "family": "ann",
            "wiring": "cascade",
            "training": ["lm", "br"],
            "hidden": {"min": 2, "max": 15, "layers": [1, 2]},
            "tuner": {"method": "grow", "folds": 3},
        },
    ),
}
PRESETS = USUAL | FURTHER | FROM_PAPERS
