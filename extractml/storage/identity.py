"""Names a run after everything that went into it."""

import hashlib
import json
from dataclasses import dataclass, fields

import numpy as np

from extractml.config.study import Config
from extractml.experiment.dataset import Dataset
from extractml.storage.display import DISPLAY_KEYS, without_display
from extractml.storage.records import to_json
from extractml.text import file_stem
from extractml.version import __version__

# Keys that say what is wanted of the models or how results are shown, and not how the models are fitted.
_NOT_FITTED = {
    "optimize": True,
    "design": True,
    "report": True,
    "dataset": {"path"},
    "responses": {"__all__": {"goal", *DISPLAY_KEYS}},
    "factors": {"__all__": {"step", "limits", *DISPLAY_KEYS}},
}
# Fields of a dataset that change when rows are only planned.
_OF_PENDING_ROWS = ("pending", "pending_rows", "block_labels")


@dataclass(frozen=True)
class Identity:
    """The hashes that tell whether two runs are the same, and the folder's name."""

    stem: str  # the study's name, fit for a file
    fingerprint: str  # of everything, goals included
    fit_key: str  # runs that share it have the same fitted models
    data_hash: str  # of the rows alone, whatever their units and grouping

    @classmethod
    def of(cls, config: Config, dataset: Dataset) -> "Identity":
        """Hashes a study. The table counts as it was understood, wherever and in whatever form it is kept."""
        factors = [(factor.name, factor.levels) for factor in dataset.factors]
        responses = [response.name for response in dataset.responses]
        data_hash = digest((factors, responses), dataset.block_names, dataset.x, dataset.y, dataset.blocks)
        bare = without_display(dataset)
        understood = [getattr(bare, field.name) for field in fields(dataset) if field.name not in _OF_PENDING_ROWS]
        fit_key = digest(__version__, fitted_part(config), *understood)
        whole_config = config.model_dump(mode="json", exclude={"dataset": {"path"}})
        shown = (dataset.factors, dataset.responses, dataset.notations)
        fingerprint = digest(fit_key, json.dumps(whole_config), dataset.pending, dataset.block_labels, shown)
        return cls(file_stem(config.name), fingerprint[:12], fit_key[:24], data_hash)

    @property
    def folder(self) -> str:
        return f"{self.stem}-{self.fingerprint}"


def fitted_part(config: Config) -> str:
    """The keys of a config on which the fitted models depend, as text."""
    return json.dumps(config.model_dump(mode="json", exclude=_NOT_FITTED))  # type: ignore[arg-type]


def digest(*parts: object) -> str:
    """The SHA-256 of arrays, bytes and records, the same on every machine."""
    hashed = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hashed.update(str(part.shape).encode() + part.astype("<f8").tobytes())
        elif isinstance(part, bytes):
            hashed.update(part)
        else:
            hashed.update(to_json(part).encode())
    return hashed.hexdigest()
