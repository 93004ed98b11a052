"""The classes that a run may hold, each under a fixed tag.

A tag is part of the run format and of a run's name. It looks like a module path, but it never changes: when a class
moves or is renamed, only its entry's `path` does. No class that is not listed here is ever built from a file.
"""

from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from extractml.config.models.families import FAMILIES


@dataclass(frozen=True)
class StoredClass:
    """Where a stored dataclass lives today."""

    tag: str
    path: str  # below `extractml`; imported when first needed
    stored_names: dict[str, str] = field(default_factory=dict)  # for each renamed field, its name in the files

    def load(self) -> Any:
        """Imports the class."""
        module, _, name = self.path.rpartition(".")
        return getattr(import_module(f"extractml.{module}"), name)


STORED_CLASSES = (
    StoredClass("findings.Finding", path="findings.Finding"),
    StoredClass("tables.data.Factor", path="experiment.data.Factor"),
    StoredClass("tables.dataset.Dataset", path="experiment.dataset.Dataset"),
    StoredClass("tables.dataset.Notation", path="experiment.dataset.Notation"),
    StoredClass("tables.dataset.Response", path="experiment.dataset.Response"),
    StoredClass("validation.batches.Outcome", path="validation.batches.Outcome"),
    StoredClass("models.model.Model", path="models.model.Model"),
    StoredClass("models.model.Failure", path="models.model.Failure"),
    StoredClass("models.held_out.HeldOutErrors", path="models.held_out.HeldOutErrors"),
    StoredClass("models.scaling.Scaling", path="models.scaling.Scaling"),
    StoredClass("models.transform.Transform", path="models.transform.Transform"),
    StoredClass("models.mean.Constant", path="models.mean.Constant"),
    StoredClass("models.polynomial.family.Polynomial", path="models.polynomial.family.Polynomial"),
    StoredClass("models.kernel.machine.Machine", path="models.kernel.machine.Machine"),
    StoredClass("models.network.predictor.Networks", path="models.network.predictor.Networks"),
    StoredClass("models.gp.arrangement.Arrangement", path="models.gp.arrangement.Arrangement"),
    StoredClass("models.gp.response_scale.Logarithm", path="models.gp.response_scale.Logarithm"),
    StoredClass("models.gp.basis.Basis", path="models.gp.basis.Basis", stored_names={"factor_of_column": "owners"}),
    StoredClass("models.gp.ensemble.Members", path="models.gp.ensemble.Members", stored_names={"outliers": "strays"}),
    StoredClass("models.gp.posterior.Posterior", path="models.gp.posterior.Posterior"),
    StoredClass(
        "models.gp.prior.Draws",
        path="models.gp.prior.Draws",
        stored_names={"row_noise": "run_noise", "exact_quadratic": "exact"},
    ),
    StoredClass(
        "models.gp.settings.Observations", path="models.gp.settings.Observations", stored_names={"df": "degrees"}
    ),
    StoredClass("models.gp.settings.Settings", path="models.gp.settings.Settings"),
    StoredClass(
        "models.gp.surface.Surface", path="models.gp.surface.MeanSurface", stored_names={"probabilities": "chances"}
    ),
)

# A family's predictor needs no entry above: without one, it is stored under the family's name.
_PREDICTORS = tuple(
    StoredClass(f"family.{name}", path=f"models.{family.module}.{family.predictor}")
    for name, family in FAMILIES.items()
)

_BY_TAG = {stored.tag: stored for stored in (*_PREDICTORS, *STORED_CLASSES)}
_BY_PATH = {stored.path: stored for stored in (*_PREDICTORS, *STORED_CLASSES)}


def class_with_tag(tag: str) -> StoredClass:
    """Finds the entry for a tag that was read from a file, and refuses one that is not listed."""
    if tag not in _BY_TAG:
        raise ValueError(f"unknown class {tag}")
    return _BY_TAG[tag]


def class_of(record: object) -> StoredClass:
    """Finds the entry for a dataclass that is about to be stored."""
    module = type(record).__module__.removeprefix("extractml.")
    return _BY_PATH[f"{module}.{type(record).__name__}"]
