"""Suits the default models to the design."""

from extractml.config.study import SCREENING_MODELS, Config
from extractml.experiment.dataset import Dataset
from extractml.experiment.recognition import recognize_design


def with_models_for_design(config: Config, dataset: Dataset) -> Config:
    """The config to fit. If it lists no models, a screening or adaptive design gets no network or kernel machine.

    Those would invent a shape where nothing was run.
    """
    if "models" in config.model_fields_set:
        return config
    if not config.is_adaptive and not recognize_design(dataset.factors, dataset.x, dataset.blocks).is_screening:
        return config
    chosen = config.optimize.model
    needed = set(chosen.values()) if isinstance(chosen, dict) else {chosen}
    models = {label: spec for label, spec in config.models.items() if label in SCREENING_MODELS or label in needed}
    return config.model_copy(update={"models": models})
