"""`explore`: quick what-if predictions from models that stay loaded."""

from typing import Unpack

from extractml.errors import InputError
from extractml.fitting.open_study import StudyOptions, StudySource, open_study
from extractml.results.explorer import Explorer, Forecast, Setting
from extractml.results.model_choice import choose_models, load_model

__all__ = ["Explorer", "Forecast", "Setting", "explore"]


def explore(study: StudySource, model: str | None = None, **options: Unpack[StudyOptions]) -> Explorer:
    """Loads a study's models once, for profiles, grids and single predictions that each take milliseconds.

    Args:
        study: A config file, a `Study`, or a run or its folder. It is fitted first if it has no run yet.
        model: A model's label, or `best`. Default: what the config's `optimize.model` says.
        **options: `runs_dir`, `overrides` (such as `["validation.scheme=kfold"]`), `seed`, `jobs`, `scheduler`
            and `progress`.

    Returns:
        An `Explorer`, with the methods `predict`, `profiles`, `grid` and `moved`.
    """
    if model == "all":
        raise InputError("explore one model at a time.", argument="model")
    run = open_study(study, **options)
    choice = choose_models(run, model)[0]
    models = {response: load_model(run, response, label) for response, label in choice.labels.items()}
    return Explorer(run, choice, models)
