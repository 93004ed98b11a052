"""Design, model and optimize the extraction of natural products. Each command but `app` is a function here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from extractml.errors import InputError
from extractml.version import __version__

if TYPE_CHECKING:
    from extractml.api.anova import anova
    from extractml.api.calibrate import calibrate
    from extractml.api.compare import compare
    from extractml.api.confirm import confirm
    from extractml.api.confirmations import confirmations
    from extractml.api.copy_table import copy_table
    from extractml.api.design import design
    from extractml.api.dose_response import dose_response
    from extractml.api.edit_config import edit_config
    from extractml.api.enter_results import enter_results
    from extractml.api.example import example
    from extractml.api.explain import explain
    from extractml.api.explore import explore
    from extractml.api.fit import fit
    from extractml.api.init import init
    from extractml.api.kinetics import kinetics
    from extractml.api.optimize import optimize
    from extractml.api.plot import plot
    from extractml.api.predict import predict
    from extractml.api.report import report
    from extractml.api.runs import runs
    from extractml.api.schema import schema
    from extractml.api.single_factor import single_factor
    from extractml.api.suggest import suggest
    from extractml.api.view_table import view_table
    from extractml.fitting.study import Study

__all__ = [
    "InputError",
    "Study",
    "__version__",
    "anova",
    "calibrate",
    "compare",
    "confirm",
    "confirmations",
    "copy_table",
    "design",
    "dose_response",
    "edit_config",
    "enter_results",
    "example",
    "explain",
    "explore",
    "fit",
    "init",
    "kinetics",
    "optimize",
    "plot",
    "predict",
    "report",
    "runs",
    "schema",
    "single_factor",
    "suggest",
    "view_table",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `extractml --help` imports no numerical library.
    if name not in __all__:
        raise AttributeError(f"module 'extractml' has no attribute {name!r}")
    if name == "Study":
        return import_module("extractml.fitting.study").Study
    return getattr(import_module(f"extractml.api.{name}"), name)


def __dir__() -> list[str]:
    return __all__
