"""Phrases that several tables share."""

from collections.abc import Iterable

from extractml.reporting.inputs import ReportInputs
from extractml.typeset.numbers import MINUS, fixed
from extractml.typeset.spans import Rich, Text, joined, rich, sub, sup

TRAININGS = {"lm": "Levenberg–Marquardt", "br": "Bayesian regularization", "gdm": "gradient descent with momentum"}
WIRINGS = {"feedforward": "feed-forward", "cascade": "cascade-forward"}

ABBREVIATIONS = {
    "RSM": "response surface methodology",
    "GP": "Gaussian process",
    "ANN": "artificial neural network",
    "LS-SVM": "least-squares support vector machine",
    "SVR": "support vector regression",
    "SVM": "support vector machine",
    "MLR": "multiple linear regression",
    "BPNN": "back-propagation neural network",
    "GA-BPNN": "back-propagation neural network started by a genetic algorithm",
    "IFOA-LS-SVM": "least-squares support vector machine tuned by improved fruit fly optimization",
}


def symbols_note(inputs: ReportInputs) -> Rich:
    """Says what each factor's symbol stands for."""
    shown = inputs.shown
    names = [factor.name for factor in inputs.run.dataset.factors]
    return joined("; ", (shown.symbol(name) + ", " + shown.in_sentence(name) for name in names)) + "."


def models_note(inputs: ReportInputs, labels: Iterable[str]) -> Text:
    """Spells out the usual abbreviations among the names of these models."""
    names = dict.fromkeys(map(inputs.shown.model, labels))
    spelt = [f"{name}, {ABBREVIATIONS[name]}" for name in names if name in ABBREVIATIONS]
    return "; ".join(spelt) + "." * bool(spelt)


def squares_type(inputs: ReportInputs) -> str:
    """The type of the ANOVA's sums of squares, as a Roman numeral."""
    if any(len(factor.levels) > 2 for factor in inputs.run.dataset.factors):
        return "II"
    return "III"


def on_fitted_scale(inputs: ReportInputs, response: str, label: str, name: Text) -> Rich:
    """Writes a response's name or symbol on the scale on which a model was fitted, as in ln(Y)."""
    return on_scale(inputs.run.rows_of("statistics", response, label)["scale"].iloc[0], response, name)


def on_scale(scale: str, response: str, name: Text) -> Rich:
    """Writes a stored scale, such as `ln(tpc)` or `tpc^2`, with the response's label or symbol."""
    if scale == response:
        return rich(name)
    if scale == f"log10({response})":
        return rich("log", sub("10"), "(", name, ")")
    if scale == f"ln({response})":
        return rich("ln(", name, ")")
    power = {f"sqrt({response})": "0.5", f"1/{response}": "-1"}.get(scale, scale.removeprefix(f"{response}^"))
    return rich("(", name, ")", sup(power.replace("-", MINUS)))


def signed(value: float, decimals: int = 2) -> str:
    """Writes a coded level: −1.68, 0 or +1."""
    text = fixed(value, decimals).rstrip("0").rstrip(".")
    if text == "0" or text.startswith(MINUS):
        return text
    return f"+{text}"
